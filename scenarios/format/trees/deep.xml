<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <ReactiveSequence>
      <ReactiveSequence>
        <ReactiveSequence>
          <ReactiveSequence>
            <ReactiveSequence>
              <Action ID="A0"/>
            </ReactiveSequence>
          </ReactiveSequence>
        </ReactiveSequence>
      </ReactiveSequence>
    </ReactiveSequence>
  </BehaviorTree>
</root>
