<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <ReactiveSequence>
      <Script code="charge := charge &gt; 0 ? charge - 1 : 100"/>
      <ReactiveFallback>
        <ReactiveSequence>
          <ScriptCondition code="charge &gt; 20"/>
          <SubTree ID="Travel" level="{charge}"/>
        </ReactiveSequence>
        <Action ID="Dock" level="{charge}"/>
      </ReactiveFallback>
      <Action ID="Report" _skipIf="charge &gt; 50"/>
    </ReactiveSequence>
  </BehaviorTree>
  <BehaviorTree ID="Travel">
    <ReactiveSequence>
      <Script code="speed := level &gt; 60 ? 3 : 1"/>
      <Action ID="Drive" speed="{speed}"/>
    </ReactiveSequence>
  </BehaviorTree>
</root>
