<root BTCPP_format="4">
  <BehaviorTree ID="*/ &quot;]; ```&#10;compile_error!()">
    <Sequence name="&quot;; compile_error!(&quot;escaped&quot;); //\">
      <Action ID="loop" type="&quot;\&#10;&#x202E;{}"/>
      <Action ID="Öffne Tür" self="{fn}" Self="{Self}"/>
      <Action ID="Offne_Tur"/>
      <Action ID="halt loop"/>
      <Action ID="3 2 1"/>
      <Action ID="(&amp;mut self); fn x"/>
      <Action ID="🙂"/>
      <Action ID="---"/>
      <Script code="new := '&quot;); //\'; get := 1; script_0 := 2; größe := 3; set_get := 4"/>
    </Sequence>
  </BehaviorTree>
</root>
