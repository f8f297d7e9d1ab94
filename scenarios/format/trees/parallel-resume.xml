<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <Parallel>
      <Action ID="A0"/>
      <Action ID="A1"/>
      <Action ID="A2"/>
      <Action ID="A3"/>
    </Parallel>
  </BehaviorTree>
</root>
