<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Sense distance="{distance}" label="{label}" pose="{pose}"/>
      <SkipUnlessUpdated entry="pose">
        <SetBlackboard output_key="home" value="{pose}"/>
      </SkipUnlessUpdated>
      <Shift from="{pose}" to="{pose}"/>
      <Shift from="7" to="{other}"/>
      <Script code="near := distance &lt; 10; greeting := 'hello ' .. label"/>
      <Say text="{greeting}" volume="{near}"/>
      <Say text="bye" volume="3"/>
      <SubTree ID="Whisper" words="quietly"/>
      <Swap a="{distance}" b="{distance}"/>
      <Condition ID="IsReady" _skipIf="100 / divisor &gt; 1000"/>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Whisper">
    <Say text="{words}"/>
  </BehaviorTree>
  <TreeNodesModel>
    <Action ID="Sense">
      <output_port name="distance" type="uint16_t"/>
      <output_port name="label" type="std::string"/>
      <output_port name="pose" type="geometry_msgs::msg::Pose"/>
    </Action>
    <Action ID="Swap">
      <inout_port name="a" type="uint16_t"/>
      <inout_port name="b" type="uint16_t"/>
    </Action>
  </TreeNodesModel>
</root>
