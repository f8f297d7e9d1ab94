<root BTCPP_format="4">
  <BehaviorTree ID="Patrol">
    <ReactiveSequence>
      <Condition ID="PathIsClear"/>
      <Sequence>
        <Action ID="Drive"/>
        <Action ID="Report"/>
      </Sequence>
    </ReactiveSequence>
  </BehaviorTree>
</root>
