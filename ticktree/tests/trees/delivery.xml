<root BTCPP_format="4">
  <BehaviorTree ID="Delivery">
    <Sequence>
      <ScriptCondition code="battery > 20"/>
      <Plan room="kitchen" route="{route}"/>
      <Follow route="{route}" speed="0.5"/>
      <Script code="trips += 1"/>
    </Sequence>
  </BehaviorTree>
  <TreeNodesModel>
    <Action ID="Plan">
      <input_port name="room" type="std::string"/>
      <output_port name="route"/>
    </Action>
    <Action ID="Follow">
      <input_port name="route"/>
      <input_port name="speed" type="double"/>
      <input_port name="retries" type="int" default="2"/>
    </Action>
  </TreeNodesModel>
</root>
