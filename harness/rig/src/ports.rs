//! The serial ports that a board may be on.

use std::fs;
use std::path::Path;

use serialport::SerialPortType;

/// A serial port on this computer's USB.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PluggedPort {
    /// What `--port` takes. On Linux it is the name that survives a re-plug, if there is one.
    pub path: String,
    /// What its device calls itself.
    pub product: String,
    /// Whether this user may open it.
    pub is_accessible: bool,
}

/// The USB serial ports. None is opened, since that resets some boards.
pub fn plugged_ports() -> Vec<PluggedPort> {
    // serialport panics in a container that has no sysfs.
    if cfg!(target_os = "linux") && !Path::new("/sys/class/tty").is_dir() {
        return Vec::new();
    }
    let ports = serialport::available_ports()
        .unwrap_or_default()
        .into_iter();
    let on_usb = ports.filter_map(|port| match port.port_type {
        SerialPortType::UsbPort(usb) => Some(PluggedPort {
            product: usb
                .product
                .unwrap_or_else(|| format!("{:04x}:{:04x}", usb.vid, usb.pid)),
            is_accessible: is_accessible(&port.port_name),
            path: lasting_name(&port.port_name).unwrap_or(port.port_name),
        }),
        _ => None,
    });
    on_usb.collect()
}

fn lasting_name(device: &str) -> Option<String> {
    let mut links = fs::read_dir("/dev/serial/by-id")
        .ok()?
        .flatten()
        .map(|entry| entry.path());
    let link = links.find(|link| {
        link.canonicalize()
            .is_ok_and(|target| target == Path::new(device))
    })?;
    link.into_os_string().into_string().ok()
}

#[cfg(target_os = "linux")]
fn is_accessible(device: &str) -> bool {
    use rustix::fs::{Access, access};
    access(device, Access::READ_OK | Access::WRITE_OK).is_ok()
}

#[cfg(not(target_os = "linux"))]
fn is_accessible(_device: &str) -> bool {
    true
}
