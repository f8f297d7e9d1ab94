<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <ReactiveSequence>
      <Condition ID="Holds"/>
      <ReactiveParallel threshold="2">
        <Action ID="A0"/>
        <Action ID="A1"/>
      </ReactiveParallel>
      <ReactiveFallback>
        <Condition ID="Fails"/>
        <Action ID="A2"/>
      </ReactiveFallback>
    </ReactiveSequence>
  </BehaviorTree>
</root>
