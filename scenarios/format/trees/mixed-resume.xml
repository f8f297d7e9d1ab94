<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <Sequence>
      <Condition ID="Holds"/>
      <Parallel>
        <Action ID="A0"/>
        <Action ID="A1"/>
      </Parallel>
      <Fallback>
        <Condition ID="Fails"/>
        <Action ID="A2"/>
      </Fallback>
    </Sequence>
  </BehaviorTree>
</root>
