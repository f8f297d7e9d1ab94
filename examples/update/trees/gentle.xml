<!-- The update: its leaves come in another order, and it opens the valve a step at a time. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Valve">
    <Sequence>
      <RunOnce><Script code="opening := 0"/></RunOnce>
      <Fallback>
        <Sequence>
          <Inverter><Condition ID="Leak"/></Inverter>
          <Script code="opening += 25" _skipIf="opening == 100"/>
          <Action ID="Open" percent="{opening}"/>
        </Sequence>
        <Action ID="Close" _onSuccess="opening = 0"/>
      </Fallback>
    </Sequence>
  </BehaviorTree>
  <TreeNodesModel>
    <Action ID="Open"><input_port name="percent" type="uint8_t"/></Action>
  </TreeNodesModel>
</root>
