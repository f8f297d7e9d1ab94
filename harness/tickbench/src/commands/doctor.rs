//! `tickbench doctor`

use std::collections::BTreeSet;
use std::env::{self, consts::OS};
use std::path::Path;
use std::process::Command;

use anstyle::AnsiColor;
use tickbench_image::toolchain::Toolchain;
use tickbench_rig::{
    Board, Machine, PluggedPort, PluggedProbe, QEMU_PROGRAM, plugged_ports, plugged_probes,
};

use crate::{Error, Exit, output};

const OLDEST_RUST: &str = env!("CARGO_PKG_RUST_VERSION");

/// Check the toolchain, probes, ports and QEMU, and say how to fix each
///
/// It changes nothing and opens no board. It exits 5 if something is broken, and 0 if things are
/// only absent that not every run needs.
#[derive(clap::Args)]
pub struct Args {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Health {
    Ok,
    /// Not there, and not needed for every run.
    Absent,
    Broken,
}

struct DoctorFinding {
    health: Health,
    what: String,
    remedy: Option<String>,
}

impl DoctorFinding {
    fn ok(what: impl Into<String>) -> Self {
        Self {
            health: Health::Ok,
            what: what.into(),
            remedy: None,
        }
    }

    fn absent(what: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            health: Health::Absent,
            what: what.into(),
            remedy: Some(remedy.into()),
        }
    }

    fn broken(what: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            health: Health::Broken,
            ..Self::absent(what, remedy)
        }
    }
}

pub fn run(_: Args) -> Result<Exit, Error> {
    let toolchain = Toolchain::of(Path::new(".")).ok();
    let sections = [
        (
            "Toolchain",
            vec![rustc(toolchain.as_ref().map(Toolchain::version)), cargo()],
        ),
        (
            "Targets",
            toolchain.as_ref().map(targets).unwrap_or_default(),
        ),
        ("Probes and USB permissions", probes(&plugged_probes())),
        ("Serial ports", ports(&plugged_ports())),
        ("QEMU", vec![qemu()]),
    ];
    for (title, findings) in sections.iter().filter(|(_, findings)| !findings.is_empty()) {
        output::print(format_args!("{title}\n"))?;
        findings.iter().try_for_each(print)?;
    }
    let is_broken = sections
        .iter()
        .flat_map(|(_, findings)| findings)
        .any(|finding| finding.health == Health::Broken);
    Ok(if is_broken {
        Exit::RigFault
    } else {
        Exit::Passed
    })
}

fn print(finding: &DoctorFinding) -> Result<(), Error> {
    let (label, colour) = match finding.health {
        Health::Ok => ("ok", AnsiColor::Green),
        Health::Absent => ("absent", AnsiColor::Yellow),
        Health::Broken => ("broken", AnsiColor::Red),
    };
    let style = colour.on_default();
    output::print(format_args!(
        "  {style}{label:6}{style:#}  {}\n",
        finding.what
    ))?;
    let mut remedy = finding.remedy.iter().flat_map(|remedy| remedy.lines());
    remedy.try_for_each(|line| output::print(format_args!("            {line}\n")))
}

fn rustc(version: Option<&str>) -> DoctorFinding {
    let release = |text: &str| -> Vec<u32> {
        text.split('.')
            .take(2)
            .map_while(|part| part.parse().ok())
            .collect()
    };
    match version {
        None => DoctorFinding::broken("rustc does not run", "Install Rust from https://rustup.rs"),
        Some(version) if release(version.trim_start_matches("rustc ")) < release(OLDEST_RUST) => {
            DoctorFinding::broken(
                format!("{version} is older than {OLDEST_RUST}"),
                "rustup update stable",
            )
        }
        Some(version) => DoctorFinding::ok(version),
    }
}

fn cargo() -> DoctorFinding {
    let missing =
        || DoctorFinding::broken("cargo does not run", "Install Rust from https://rustup.rs");
    version_of(env::var_os("CARGO").unwrap_or("cargo".into()))
        .map_or_else(missing, DoctorFinding::ok)
}

fn targets(toolchain: &Toolchain) -> Vec<DoctorFinding> {
    let on_chips = Board::all()
        .iter()
        .filter(|board| board.machine != Machine::Host);
    let targets: BTreeSet<&str> = on_chips.map(|board| &*board.target).collect();
    let check = |target| match toolchain.find(target) {
        Ok(Some(_)) => DoctorFinding::ok(target),
        _ => DoctorFinding::absent(
            format!("{target}: the first run that needs it installs it, or now:"),
            format!("tickbench sysroot {target}"),
        ),
    };
    targets.into_iter().map(check).collect()
}

fn probes(plugged: &[PluggedProbe]) -> Vec<DoctorFinding> {
    if plugged.is_empty() {
        let driver = if OS == "windows" {
            "\nAn ST-LINK needs ST's USB driver, and a J-Link WinUSB."
        } else {
            ""
        };
        return vec![DoctorFinding::absent(
            "no debug probe: only a real board needs one",
            format!("If one is plugged in, try another USB cable: some carry only power.{driver}"),
        )];
    }
    let check = |probe: &PluggedProbe| {
        if probe.is_accessible {
            return DoctorFinding::ok(probe.to_string());
        }
        let vendor = probe.selector.split(':').next().unwrap_or_default();
        DoctorFinding::broken(
            format!("{probe} may not be opened by this user"),
            format!(
                "echo 'ATTRS{{idVendor}}==\"{vendor}\", MODE=\"660\", GROUP=\"plugdev\", TAG+=\"uaccess\"' \
                 | sudo tee -a /etc/udev/rules.d/69-tickbench.rules\n\
                 sudo udevadm control --reload && sudo udevadm trigger"
            ),
        )
    };
    plugged.iter().map(check).collect()
}

fn ports(plugged: &[PluggedPort]) -> Vec<DoctorFinding> {
    if plugged.is_empty() {
        return vec![DoctorFinding::absent(
            "no USB serial port: only --link serial on a real board needs one",
            "`tickbench boards NAME` shows where a board's UART is.",
        )];
    }
    let check = |port: &PluggedPort| {
        let what = format!("--port '{}' ({})", port.path, port.product);
        if port.is_accessible {
            return DoctorFinding::ok(what);
        }
        // RTT does without it, and the port may belong to something else altogether.
        DoctorFinding::absent(
            format!("{what} may not be opened by this user"),
            format!(
                "sudo usermod -aG \"$(stat -Lc %G '{}')\" \"$USER\"   # then log in again",
                port.path
            ),
        )
    };
    plugged.iter().map(check).collect()
}

fn qemu() -> DoctorFinding {
    let install = match OS {
        "macos" => "brew install qemu",
        "windows" => "winget install SoftwareFreedomConservancy.QEMU",
        _ => "sudo apt-get install qemu-system-arm",
    };
    let missing = || {
        DoctorFinding::absent(
            format!("{QEMU_PROGRAM}: only the qemu-… boards need it"),
            install,
        )
    };
    version_of(QEMU_PROGRAM).map_or_else(missing, DoctorFinding::ok)
}

fn version_of(program: impl AsRef<std::ffi::OsStr>) -> Option<String> {
    let output = Command::new(program)
        .arg("--version")
        .output()
        .ok()
        .filter(|output| output.status.success())?;
    String::from_utf8_lossy(&output.stdout)
        .lines()
        .next()
        .map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn releases_are_compared_as_numbers() {
        for (version, health) in [
            ("rustc 1.9.0", Health::Broken),
            ("rustc 1.200.0-nightly (a 2099)", Health::Ok),
        ] {
            assert_eq!(rustc(Some(version)).health, health);
        }
    }

    #[test]
    fn a_device_without_permission_gets_its_own_command() {
        let (name, selector) = ("STLink".into(), "0483:374b:06".into());
        let probe = probes(&[PluggedProbe {
            name,
            selector,
            is_accessible: false,
        }])
        .remove(0);
        assert_eq!(probe.health, Health::Broken);
        assert!(probe.remedy.unwrap().contains("ATTRS{idVendor}==\"0483\""));

        let (path, product) = ("/dev/ttyACM0".into(), "STLink".into());
        let port = ports(&[PluggedPort {
            path,
            product,
            is_accessible: false,
        }])
        .remove(0);
        assert!(port.remedy.unwrap().contains("%G '/dev/ttyACM0'"));
    }
}
