<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <RecoveryNode number_of_retries="1">
      <Pick child="1">
        <First/>
        <Second/>
      </Pick>
      <Pick>
        <First/>
        <Second/>
      </Pick>
    </RecoveryNode>
  </BehaviorTree>
</root>
