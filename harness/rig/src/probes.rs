//! Finding the one debug probe that the user means, and keeping other runs off it.

use std::fs::{File, TryLockError};
use std::path::Path;

use probe_rs::probe::list::{Accessibility, Lister, ProbeListItem};
use probe_rs::probe::{DebugProbeInfo, DebugProbeSelector, Probe};

use crate::error::causes;
use crate::{BoardOptions, Error, Result};

/// The release of probe-rs that flashes and reads the boards, for results to record.
pub const PROBE_RS_VERSION: &str = "0.32";

/// A debug probe on this computer's USB.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PluggedProbe {
    /// What it calls itself.
    pub name: String,
    /// What `--probe` takes to choose it.
    pub selector: String,
    /// Whether this user may open it.
    pub is_accessible: bool,
}

/// The probes that are plugged in. None is opened.
pub fn plugged_probes() -> Vec<PluggedProbe> {
    Lister::new()
        .list_all_with_access()
        .iter()
        .map(PluggedProbe::from)
        .collect()
}

impl From<&ProbeListItem> for PluggedProbe {
    fn from(item: &ProbeListItem) -> Self {
        let DebugProbeInfo {
            identifier,
            vendor_id,
            product_id,
            serial_number,
            interface,
            ..
        } = &item.info;
        let interface = interface
            .map(|number| format!("-{number}"))
            .unwrap_or_default();
        // With the last colon, a probe that has no serial number is told from a twin that has one.
        let serial = serial_number.as_deref().unwrap_or_default();
        Self {
            name: identifier.clone(),
            selector: format!("{vendor_id:04x}:{product_id:04x}{interface}:{serial}"),
            is_accessible: item.accessibility == Accessibility::Accessible,
        }
    }
}

impl std::fmt::Display for PluggedProbe {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "--probe '{}' ({})", self.selector, self.name)
    }
}

/// Holds a probe for this process. The system lets go of it however the process ends.
pub(crate) struct ProbeLock {
    _file: File,
}

/// Locks, opens and configures the probe that the options name, or else the only one.
pub(crate) fn open(options: &BoardOptions, board: &str) -> Result<(Probe, ProbeLock)> {
    let plugged = Lister::new().list_all_with_access();
    let item = choose(&plugged, options.probe.as_ref(), board)?;
    let chosen = PluggedProbe::from(item);
    let lock = lock(&std::env::temp_dir(), &chosen)?;
    let failed = |error| Error::ProbeUnusable {
        probe: chosen.name.clone(),
        cause: causes(&error),
    };
    let mut probe = item.info.open().map_err(failed)?;
    if let Some(protocol) = options.protocol {
        probe.select_protocol(protocol).map_err(failed)?;
    }
    if let Some(khz) = options.speed {
        probe.set_speed(khz).map_err(failed)?;
    }
    Ok((probe, lock))
}

/// Never the first of several: the order of enumeration changes with every re-plug.
fn choose<'a>(
    plugged: &'a [ProbeListItem],
    selector: Option<&DebugProbeSelector>,
    board: &str,
) -> Result<&'a ProbeListItem> {
    let is_meant =
        |item: &&ProbeListItem| selector.is_none_or(|selector| selector.matches_probe(&item.info));
    match plugged.iter().filter(is_meant).collect::<Vec<_>>()[..] {
        [one] => Ok(one),
        [] if plugged.is_empty() => Err(Error::NoProbe {
            board: board.to_owned(),
        }),
        [] => Err(Error::OtherProbes(names(plugged))),
        ref several => Err(Error::SeveralProbes(names(several.iter().copied()))),
    }
}

fn names<'a>(items: impl IntoIterator<Item = &'a ProbeListItem>) -> Vec<String> {
    let probes = items.into_iter().map(PluggedProbe::from);
    probes.map(|probe| probe.to_string()).collect()
}

fn lock(folder: &Path, probe: &PluggedProbe) -> Result<ProbeLock> {
    let name = probe
        .selector
        .replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
    let path = folder.join(format!("tickbench-probe-{name}.lock"));
    let failed = |error| Error::ProbeUnusable {
        probe: probe.name.clone(),
        cause: format!("{}: {error}", path.display()),
    };
    // Reading is enough to lock a file, and is all that another user's file allows.
    let file = File::create_new(&path)
        .or_else(|_| File::open(&path))
        .map_err(failed)?;
    match file.try_lock() {
        Ok(()) => Ok(ProbeLock { _file: file }),
        Err(TryLockError::WouldBlock) => Err(Error::ProbeBusy(probe.to_string())),
        Err(TryLockError::Error(error)) => Err(failed(error)),
    }
}

#[cfg(test)]
mod tests {
    use probe_rs::probe::cmsisdap::CmsisDapFactory;

    use super::*;

    fn probe(serial: Option<&str>, interface: Option<u8>) -> ProbeListItem {
        let serial = serial.map(str::to_owned);
        ProbeListItem::accessible(DebugProbeInfo::new(
            "Probe",
            0x2e8a,
            0xc,
            serial,
            &CmsisDapFactory,
            interface,
            false,
        ))
    }

    fn chosen(plugged: &[ProbeListItem], selector: Option<&str>) -> Result<ProbeListItem> {
        choose(
            plugged,
            selector.map(|text| text.parse().unwrap()).as_ref(),
            "pico",
        )
        .cloned()
    }

    #[test]
    fn twins_are_an_error_that_lists_both_in_either_order() {
        for serials in [["A1", "B2"], ["B2", "A1"]] {
            let twins = serials.map(|serial| probe(Some(serial), None));
            for selector in [None, Some("2e8a:000c")] {
                let error = chosen(&twins, selector).unwrap_err();
                assert!(error.is_usage());
                assert!(
                    serials
                        .iter()
                        .all(|serial| error.to_string().contains(&format!("2e8a:000c:{serial}")))
                );
            }
        }
    }

    #[test]
    fn each_printed_selector_chooses_its_own_probe() {
        let plugged = [
            probe(None, None),
            probe(Some("A1"), None),
            probe(Some("DC:54:75:C0"), None),
            probe(Some("F"), Some(0)),
            probe(Some("F"), Some(1)),
        ];
        for item in &plugged {
            assert_eq!(
                &chosen(&plugged, Some(&PluggedProbe::from(item).selector)).unwrap(),
                item
            );
        }
    }

    #[test]
    fn a_missing_probe_is_a_rig_fault_even_beside_another() {
        let other = chosen(&[probe(Some("A1"), None)], Some("2e8a:000c:B2")).unwrap_err();
        assert!(!other.is_usage() && other.to_string().contains("2e8a:000c:A1"));
        let none = chosen(&[], None).unwrap_err();
        assert!(!none.is_usage() && none.to_string().contains("cable"));
    }

    #[test]
    fn a_probe_is_locked_until_its_holder_lets_go() {
        let folder = tempfile::tempdir().unwrap();
        let [first, second] =
            ["A/1", "B2"].map(|serial| PluggedProbe::from(&probe(Some(serial), None)));
        let held = lock(folder.path(), &first).unwrap();
        assert!(matches!(
            lock(folder.path(), &first),
            Err(Error::ProbeBusy(_))
        ));
        assert!(lock(folder.path(), &second).is_ok());
        drop(held);
        assert!(lock(folder.path(), &first).is_ok());
    }

    #[test]
    fn the_recorded_version_is_the_one_linked() {
        let manifest = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../Cargo.lock");
        let lock_file = std::fs::read_to_string(manifest)
            .unwrap()
            .replace("\r\n", "\n");
        assert!(lock_file.contains(&format!(
            "name = \"probe-rs\"\nversion = \"{PROBE_RS_VERSION}."
        )));
    }
}
