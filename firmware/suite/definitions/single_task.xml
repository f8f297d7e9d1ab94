<root BTCPP_format="4">
  <BehaviorTree ID="SingleTask">
    <Sequence>
      <Condition ID="Ready"/>
      <Action ID="Execute"/>
    </Sequence>
  </BehaviorTree>
</root>
