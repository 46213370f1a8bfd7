from pathlib import Path

from harness.programs import run


def make_certificate(folder: Path, name: str) -> Path:
    """Write NAME.key, a self-signed NAME.crt for localhost, and both as NAME.pem."""
    key, certificate = folder / f"{name}.key", folder / f"{name}.crt"
    run(
        "/usr/bin/openssl",
        *("req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"),
        *("-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost"),
        *("-keyout", key, "-out", certificate),
    )
    (folder / f"{name}.pem").write_text(key.read_text() + certificate.read_text())
    return certificate
