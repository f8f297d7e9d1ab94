<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <ReactiveParallel threshold="4">
      <Action ID="A0"/>
      <Action ID="A1"/>
      <Action ID="A2"/>
      <Action ID="A3"/>
    </ReactiveParallel>
  </BehaviorTree>
</root>
