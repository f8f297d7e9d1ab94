<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <ReactiveSequence>
      <Script code="charge := charge &gt; 0 ? charge - 1 : 100;
                    mode := charge &gt; 20 ? 'travel' : 'dock'"/>
      <Condition ID="IsSafe"/>
      <ReactiveFallback>
        <ReactiveSequence>
          <ScriptCondition code="mode == 'travel'"/>
          <SubTree ID="Travel" level="{charge}" top="3"/>
        </ReactiveSequence>
        <Action ID="Dock" level="{charge}" _onSuccess="docks += 1"/>
      </ReactiveFallback>
      <Action ID="Report" count="{docks}" _skipIf="charge &gt; 50"/>
    </ReactiveSequence>
  </BehaviorTree>
  <BehaviorTree ID="Travel">
    <ReactiveSequence>
      <Script code="speed := level &gt; 60 ? top : 1"/>
      <Action ID="Drive" speed="{speed}"/>
    </ReactiveSequence>
  </BehaviorTree>
  <TreeNodesModel>
    <Action ID="Drive"><input_port name="speed" type="int"/></Action>
    <Action ID="Dock"><input_port name="level" type="int"/></Action>
    <Action ID="Report"><input_port name="count" type="int"/></Action>
  </TreeNodesModel>
</root>
