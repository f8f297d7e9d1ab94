<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <ReactiveSequence>
      <Script code="shelf := 12; count := '7'"/>
      <Offset from="{level}" to="{raised}" by="2" rounds="{rounds}">
        <Sequence>
          <Announce text="{shelf}" times="{count}"/>
          <Pump level="{raised}" flow="0.1" mask="0xFF000000" rate="{rate}"/>
        </Sequence>
      </Offset>
    </ReactiveSequence>
  </BehaviorTree>
  <TreeNodesModel>
    <Action ID="Announce">
      <input_port name="text" type="std::string"/>
      <input_port name="times" type="int16_t"/>
    </Action>
    <Action ID="Pump">
      <input_port name="level" type="uint8_t"/>
      <input_port name="flow" type="float"/>
      <input_port name="mask" type="uint32_t"/>
      <input_port name="rate" type="float"/>
    </Action>
    <Decorator ID="Offset">
      <input_port name="from" type="int"/>
      <input_port name="by" type="int"/>
      <output_port name="to" type="int"/>
      <output_port name="rounds" type="uint8_t"/>
    </Decorator>
  </TreeNodesModel>
</root>
