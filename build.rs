//! Installs the HTML page's layout engine, as `package-lock.json` pins it, and leaves it in `OUT_DIR/layout.js`.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    for manifest in ["package.json", "package-lock.json"] {
        println!("cargo::rerun-if-changed={manifest}");
        fs::copy(manifest, out.join(manifest))?;
    }
    let arguments = ["ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"];
    let npm = Command::new("npm").args(arguments).current_dir(&out).output();
    let npm =
        npm.map_err(|cause| io::Error::other(format!("the build needs npm, which comes with Node.js: {cause}")))?;
    if !npm.status.success() {
        return Err(io::Error::other(format!("npm ci failed: {}", String::from_utf8_lossy(&npm.stderr))));
    }
    let read = |file: &str| fs::read_to_string(out.join("node_modules/@dagrejs").join(file));
    let licences = format!("dagre\n{}\ngraphlib\n{}", read("dagre/LICENSE")?, read("graphlib/LICENSE")?);
    // With that comment a browser's developer tools would ask for a file.
    let script = read("dagre/dist/dagre.min.js")?.replace("//# sourceMappingURL", "// sourceMappingURL");
    fs::write(out.join("layout.js"), format!("/* {licences}*/\n{script}\n"))
}
