<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <ReactiveFallback>
      <Action ID="A0"/>
      <Action ID="A1"/>
      <Action ID="A2"/>
      <Action ID="A3"/>
      <Action ID="A4"/>
      <Action ID="A5"/>
      <Action ID="A6"/>
      <Action ID="A7"/>
    </ReactiveFallback>
  </BehaviorTree>
</root>
