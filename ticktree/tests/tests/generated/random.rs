//! Random scripts that are well typed, for the build script and the tests alike.

use fastrand::Rng;
use ticktree_xml::blackboard::{Program, Type};
use ticktree_xml::{Definition, Options, XmlTree};

/// The entries that are set from outside, with their types.
pub const GIVEN: [(&str, Type); 9] = [
    ("f", Type::Real),
    ("b", Type::Int),
    ("m", Type::Long),
    ("on", Type::Bool),
    ("i", Type::Int),
    ("j", Type::Int),
    ("x", Type::Real),
    ("s", Type::Text),
    ("t", Type::Text),
];

/// A script, as a tree that owes nothing to the parser.
#[derive(Clone, Debug)]
pub enum Script {
    /// A name or a literal.
    Word(String),
    Prefix(&'static str, Box<Script>),
    /// Operands with operators between them. More than two make a chain of comparisons.
    Infix(Vec<&'static str>, Vec<Script>),
    Choose(Box<[Script; 3]>),
}

impl std::fmt::Display for Script {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Word(word) => write!(f, "{word}"),
            Self::Prefix(operator, operand) => write!(f, "({operator}{operand})"),
            Self::Infix(operators, operands) => {
                write!(f, "({}", operands[0])?;
                for (operator, operand) in operators.iter().zip(&operands[1..]) {
                    write!(f, " {operator} {operand}")?;
                }
                write!(f, ")")
            }
            Self::Choose(parts) => write!(f, "({} ? {} : {})", parts[0], parts[1], parts[2]),
        }
    }
}

struct Grower(Rng);

impl Grower {
    fn pick(&mut self, words: &'static str) -> &'static str {
        let words: Vec<_> = words.split(' ').collect();
        words[self.0.usize(..words.len())]
    }

    fn word(&mut self, words: &'static str) -> Script {
        Script::Word(self.pick(words).into())
    }

    fn infix(&mut self, operators: &'static str, a: Script, b: Script) -> Script {
        Script::Infix(vec![self.pick(operators)], vec![a, b])
    }

    fn number(&mut self, depth: u32) -> Script {
        let Some(depth) = depth.checked_sub(1) else {
            return self
                .word("on i j i j x f b m 0 1 2 3 7 0x1F 0xFF000000 0.1 2.5 2.0 0.125 true false");
        };
        let [a, b] = [(); 2].map(|()| {
            let depth = self.0.u32(..=depth);
            self.number(depth)
        });
        match self.0.u32(..12) {
            0 => Script::Prefix(self.pick("- - ! ~"), a.into()),
            1..=4 => self.infix("+ - * + - * / %", a, b),
            5 => self.infix("& | ^ && || && ||", a, b),
            6 if self.0.bool() => self.infix("== != < <= > >=", a, b),
            6 => {
                let [dividend, divisor, other] = [(); 3].map(|()| self.number(0));
                let quotient = self.infix("/", dividend, divisor);
                self.infix("== != < <= > >=", quotient, other)
            }
            7 => {
                let comparisons = vec![self.pick("== != < >="), self.pick("== != <= >")];
                Script::Infix(comparisons, vec![a, b, self.number(depth)])
            }
            8 => Script::Choose([self.number(0), a, b].into()),
            9 => {
                let other = if self.0.bool() { self.text(depth) } else { a };
                let text = self.text(depth);
                self.infix("== != < <= > >=", text, other)
            }
            _ => {
                let entry = self.word("i j x f b m");
                self.infix(":= = += -= *= /=", entry, a)
            }
        }
    }

    fn text(&mut self, depth: u32) -> Script {
        let Some(depth) = depth.checked_sub(1) else {
            return self.word("s t s t '' 'a' '2' '2.50' 'true' 'idle' 'größe'");
        };
        let (a, b) = (self.text(0), self.text(depth));
        match self.0.u32(..6) {
            0 => self.infix("+ ..", a, b),
            1 | 2 => Script::Infix(vec![".."], vec![a, self.number(depth)]),
            3 => Script::Infix(vec![".."], vec![self.number(depth), a]),
            4 => Script::Choose([self.number(depth), a, b].into()),
            _ => {
                let entry = self.word("s t");
                self.infix(":= = +=", entry, b)
            }
        }
    }

    /// Statements that leave results in entries of their own, whose types are inferred.
    fn statements(&mut self, id: usize) -> Vec<Script> {
        let own = |name: &str| Script::Word(format!("{name}{id}"));
        let create = |entry, value| Script::Infix(vec![":="], vec![entry, value]);
        // Adding zero makes the entry a real, which may still be stored as something narrower.
        let zero = Script::Word("0".into());
        let real = Script::Infix(vec!["-"], vec![self.number(3), zero]);
        let printed = Script::Infix(vec![".."], vec![self.text(2), own("r")]);
        let mut statements = vec![create(own("r"), real)];
        if self.0.bool() {
            statements.push(create(own("p"), printed));
        }
        statements.push(self.number(2));
        statements
    }
}

/// Under a control node of the user's, any script may run without the others.
fn compile(scripts: &[Vec<Script>]) -> ticktree_xml::Result<Program> {
    let mut options = Options::default();
    for (name, stored) in GIVEN {
        options.outside.declare(name, stored);
    }
    let node = |statements: &Vec<Script>| {
        let statements: Vec<_> = statements.iter().map(Script::to_string).collect();
        XmlTree::element("ScriptCondition", []).with("code", statements.join("; "))
    };
    let typed = XmlTree::action("Typed")
        .with("f", "{f}")
        .with("b", "{b}")
        .with("m", "{m}");
    let xml = XmlTree::element("AnyOrder", scripts.iter().map(node).chain([typed])).to_xml();
    let model = r#"<TreeNodesModel><Action ID="Typed"><output_port name="f" type="float"/>
        <output_port name="b" type="uint8_t"/><output_port name="m" type="uint32_t"/>
        </Action></TreeNodesModel></root>"#;
    let xml = xml.replace("</root>", model);
    Ok(Definition::parse(&xml, &options)?.blackboard().clone())
}

/// So many scripts, and the program that holds them. Those that always fault are left out.
pub fn batch(seed: u64, count: u64) -> (Vec<Vec<Script>>, Program) {
    let mut grower = Grower(Rng::with_seed(seed));
    let mut scripts = Vec::new();
    while scripts.len() < count as usize {
        let alone = [grower.statements(scripts.len())];
        match compile(&alone) {
            Ok(_) => scripts.extend(alone),
            Err(error) => assert!(
                !error.message.contains("script"),
                "a random script parses: {error}"
            ),
        }
    }
    let program = compile(&scripts).expect("each script compiles alone");
    (scripts, program)
}
