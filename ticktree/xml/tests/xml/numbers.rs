//! The types of numbers, and the floating point that scripts do without.

use ticktree_xml::generate::{Forms, for_firmware};

use crate::support::*;

fn typed(body: &str, ty: &str) -> Result<String, ticktree_xml::Diagnostic> {
    let model = format!(
        r#"<TreeNodesModel><Action ID="Use"><input_port name="v" type="{ty}"/></Action></TreeNodesModel>"#
    );
    let tree = parse(&file(&format!("<Sequence>{body}</Sequence>"), &model))?;
    Ok(for_firmware(&tree, "Tree", Forms::Compiled, None)?.rust)
}

#[test]
fn a_declared_type_is_that_of_the_entry_and_of_the_argument() {
    let types = "float=f32,double=f64,uint8_t=u8,unsigned char=u8,short=i16,std::uint16_t=u16,int=i32,\
        unsigned int=u32,size_t=u32,int64_t=i64,unsigned long=u64,bool=bool";
    for (theirs, ours) in types.split(',').filter_map(|pair| pair.split_once('=')) {
        let rust = typed(r#"<Use v="{x}"/>"#, theirs).unwrap();
        for item in [
            format!("(&mut self, v: {ours})"),
            format!("fn x(&self) -> {ours}"),
        ] {
            assert!(rust.contains(&item), "{theirs}: no {item}");
        }
    }
}

#[test]
fn a_value_that_cannot_fit_is_refused() {
    for (body, ty, says) in [
        (r#"<Use v="256"/>"#, "uint8_t", "from 0 to 255"),
        (
            r#"<Use v="0x100000000"/>"#,
            "uint32_t",
            "from 0 to 4294967295",
        ),
        (r#"<Use v="1e39"/>"#, "float", "too large"),
        (
            r#"<Script code="x := 256"/><Use v="{x}"/>"#,
            "uint8_t",
            "does not fit",
        ),
        (
            r#"<SetBlackboard output_key="x" value="-129"/><Use v="{x}"/>"#,
            "int8_t",
            "does not fit",
        ),
    ] {
        let error = typed(body, ty).unwrap_err();
        assert!(error.message.contains(says), "{error}");
    }
}

#[test]
fn whole_numbers_and_comparisons_with_constants_need_no_floating_point() {
    for (code, ty) in [
        ("(x + 7) / 2 > 10", "int"),
        ("x / 1000 >= 3.3", "uint16_t"),
        ("total / x > 10", "int"),
        ("x = x / 2", "uint8_t"),
        ("(x &amp; 0xFF000000) != 0", "uint32_t"),
        ("y := ~x | 0x80000000", "int"),
        ("x != 2 &amp;&amp; x &lt; 0.1 || !x", "float"),
    ] {
        let rust = typed(
            &format!(r#"<ScriptCondition code="{code}"/><Use v="{{x}}"/>"#),
            ty,
        )
        .unwrap();
        assert!(!rust.contains("f64") && !rust.contains("real"), "{code}");
    }
}
