<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <Sequence>
      <Sequence>
        <Sequence>
          <Sequence>
            <Sequence>
              <Action ID="A0"/>
            </Sequence>
          </Sequence>
        </Sequence>
      </Sequence>
    </Sequence>
  </BehaviorTree>
</root>
