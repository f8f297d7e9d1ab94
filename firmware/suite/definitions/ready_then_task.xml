<root BTCPP_format="4">
  <BehaviorTree ID="ReadyThenTask">
    <Sequence>
      <!-- One attempt, and two retries. -->
      <RetryUntilSuccessful num_attempts="3">
        <Condition ID="Ready"/>
      </RetryUntilSuccessful>
      <Action ID="Execute"/>
    </Sequence>
  </BehaviorTree>
</root>
