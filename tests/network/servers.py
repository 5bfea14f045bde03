"""Real servers on loopback, with their files in one scratch folder.

WEIR_TEST_SBIN names the folder that has nginx, sshd and vsftpd.
"""

import os
import pwd
import shutil
import socket
import ssl
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SBIN = Path(os.environ.get("WEIR_TEST_SBIN", "/usr/sbin"))
# No server should run as root.
USER = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
PASSWORD = "s3cr3t-w0rd"


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def scratch() -> Iterator[Path]:
    """Yield a folder with a certificate for 127.0.0.1, keys for SSH, and `files` to serve."""
    with tempfile.TemporaryDirectory() as name:
        commands = f"""mkdir -m 777 files
            openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test \
                -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem
            for key in host client other; do ssh-keygen -qt ed25519 -N '' -f $key; done
            chown -R {USER.pw_uid} ."""
        subprocess.run(["sh", "-ec", commands], cwd=name, check=True, capture_output=True)
        yield Path(name)


@contextmanager
def running(folder: Path, port: int, *command: str | Path) -> Iterator[None]:
    with (folder / "log").open("a") as log:
        server = subprocess.Popen(command, cwd=folder, user=USER.pw_uid, stderr=log)
    try:
        while not is_listening(port):
            if server.poll() is not None:
                raise OSError((folder / "log").read_text())
            time.sleep(0.05)
        yield
    finally:
        server.terminate()
        server.wait()


@contextmanager
def nginx(folder: Path, locations: str) -> Iterator[tuple[int, int]]:
    """Yield its ports, without TLS and with it."""
    plain, secure = free_port(), free_port()
    paths = "".join(
        f"{use}_temp_path temporary;" for use in "client_body proxy fastcgi uwsgi scgi".split()
    )
    (folder / "users").write_text(f"loader:{{PLAIN}}{PASSWORD}")
    (folder / "nginx.conf").write_text(
        f"""daemon off; master_process off; pid pid; events {{}}
        http {{ {paths} access_log access; limit_req_zone $uri zone=each:1m rate=1r/s;
          server {{ listen 127.0.0.1:{plain}; listen 127.0.0.1:{secure} ssl; root files;
            ssl_certificate certificate.pem; ssl_certificate_key key.pem;
            {locations.replace("PLAIN", str(plain)).replace("SECURE", str(secure))} }} }}"""
    )
    program = shutil.copy(SBIN / "nginx", folder)
    with running(folder, secure, program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"):
        yield plain, secure


@contextmanager
def sshd(folder: Path) -> Iterator[int]:
    port = free_port()
    settings = [f"ListenAddress 127.0.0.1:{port}", f"HostKey {folder}/host", "PidFile none"]
    settings += [f"AuthorizedKeysFile {folder}/client.pub", "StrictModes no", "UsePAM yes"]
    (folder / "sshd.conf").write_text("\n".join([*settings, "Subsystem sftp internal-sftp"]))
    for key in "host", "other":
        text = (folder / f"{key}.pub").read_text()
        (folder / f"{key}.known").write_text(f"[127.0.0.1]:{port} {text}")
    with running(folder, port, shutil.copy(SBIN / "sshd", folder), "-De", "-f", "sshd.conf"):
        yield port


@contextmanager
def ftpd(folder: Path, has_tls: bool, *more: str) -> Iterator[int]:
    port = free_port()
    switched_on = """listen run_as_launching_user anonymous_enable write_enable anon_upload_enable
        anon_other_write_enable""".split()
    if has_tls:
        switched_on += "ssl_enable allow_anon_ssl force_anon_logins_ssl force_anon_data_ssl".split()
    settings = (
        [f"{name}=YES" for name in switched_on]
        + f"""seccomp_sandbox=NO anon_umask=022
        listen_address=127.0.0.1 listen_port={port} anon_root={folder}/files
        secure_chroot_dir={folder} ftp_username={USER.pw_name}
        rsa_cert_file={folder}/certificate.pem rsa_private_key_file={folder}/key.pem""".split()
    )
    name = folder / f"{port}.conf"
    name.write_text("\n".join([*settings, *more]))
    os.chown(name, USER.pw_uid, -1)
    with running(folder, port, shutil.copy(SBIN / "vsftpd", folder / str(port)), name):
        yield port


def tls_context(folder: Path) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "certificate.pem", folder / "key.pem")
    return context


def error_kind() -> dict[str, object]:
    """Return a task that logs the kind of error that the one named `task` failed with."""
    return {
        "name": "kind",
        "type": "log",
        "after": {"task": "task", "result": "failure"},
        "message": "kind=${{ @[System::ErrorKind] }}",
    }


@contextmanager
def cutting_relay(port: int, after: int) -> Iterator[int]:
    """Yield a port that leads to `port`, and is cut once that has sent so many bytes."""
    own = free_port()
    script = f"""import select, socket
listener = socket.create_server(("127.0.0.1", {own}))
while True:
    with listener.accept()[0] as client, socket.create_connection(("127.0.0.1", {port})) as server:
        left = {after}
        while left > 0:
            source = select.select([client, server], [], [])[0][0]
            if not (data := source.recv(4096)):
                break
            (server if source is client else client).sendall(data)
            left -= len(data) if source is server else 0"""
    with scratch() as folder, running(folder, own, sys.executable, "-c", script):
        yield own
