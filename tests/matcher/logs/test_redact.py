import subprocess
import sys

import pytest

from matcher.logs.redact import redact
from matcher.logs.secret_check import secret_warnings
from tests.matcher.logs.samples import SAMPLES


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('File "/home/a.person/tvm/a.py"', 'File "/home/user/tvm/a.py"'),
        ("/Users/Some Body/tvm", "/Users/user/tvm"),
        ("/data/home/somebody/tvm and /home/other", "/data/home/user/tvm and /home/user"),
        ("/mnt/c/Users/somebody/tvm", "/mnt/c/Users/user/tvm"),
        ("C:\\Users\\Some Body\\tvm", "C:\\Users\\user\\tvm"),
        ("C:\\\\Users\\\\somebody\\\\tvm", "C:\\\\Users\\\\user\\\\tvm"),
        ("/tmp/pytest-of-somebody/x", "/tmp/pytest-of-user/x"),
        ("somebody@gpu-box:~/tvm$ python a.py", "user@host:~/tvm$ python a.py"),
        ("[somebody@gpu-box tvm]$ make", "[user@host tvm]$ make"),
        ("/data/wren/tvm/a.py /data2/finch", "/data/user/tvm/a.py /data2/user"),
        ("/mnt/disk1/wren/tvm /mnt/finch/tvm", "/mnt/disk1/user/tvm /mnt/user/tvm"),
        ("/nfs/users/a.wren/x /mnt/e/finch/y", "/nfs/users/user/x /mnt/e/user/y"),
        (
            "USER=wren PWD=/opt/wren {'LOGNAME': 'finch'}",
            "USER=user PWD=/opt/user {'LOGNAME': 'user'}",
        ),
        ("CORP+wren@DESKTOP-1 MINGW64 /d/wren (main)", "user@host MINGW64 /d/user (main)"),
        ("wren@box ~/tvm (main)> make", "user@host ~/tvm (main)> make"),
        ("wren@box ~> make", "user@host ~> make"),
        ("> From: Wren Finch <w@example.org>\nCc: Jay", "> From: <name>\nCc: <name>"),
        (
            "On Mon, 3 Jun 2024 at 10:02, Wren Finch <w@example.org> wrote:",
            "On Mon, 3 Jun 2024 at 10:02, <name> wrote:",
        ),
        (
            "On Jun 3, 2024 at 9:02 AM Wren Finch <w@example.org>\nwrote:",
            "On Jun 3, 2024 at 9:02 AM <name>\nwrote:",
        ),
        ("On Monday, Wren wrote:", "On Monday, <name> wrote:"),
        ("write to some.body+tvm@example.org.", "write to <email>."),
        ("connect to 192.0.2.44:9190 failed", "connect to <address>:9190 failed"),
        ("connected to /192.0.2.44:9090", "connected to /<address>:9090"),
        ("host 2001:db8::7334 is down", "host <address> is down"),
        ("ether 02:00:5e:10:00:01", "ether <address>"),
        ("https://me:hunter2@example.org/x", "https://<secret>@example.org/x"),
        ("Authorization: Bearer abcdefabcdefabcdef", "Authorization: Bearer <secret>"),
        ("HF_TOKEN=abcdef python a.py", "HF_TOKEN=<secret> python a.py"),
        ('{"api_key": "k3y0k3y0k3y0"}', '{"api_key": "<secret>"}'),
        ("--token a1b2c3d4e5f6", "--token <secret>"),
        ("?token=a1b2c3d4e5&page=2", "?token=<secret>&page=2"),
        ("using ghp_" + "a1" * 18, "using <secret>"),
        ("using AKIA" + "A1" * 8, "using <secret>"),
        ("using ABIA" + "A1" * 8, "using <secret>"),
        ("using GR1348941" + "a1" * 10, "using <secret>"),
        ("using eyJ" + "a1" * 8 + "." + "b2" * 8, "using <secret>"),
        ("using npm_" + "a1" * 18, "using <secret>"),
        ("using \x1b[32mghp_" + "a1" * 18 + "\x1b[0m", "using <secret>"),
        ("Some.Body@Example.COM, a@example.cc, b@qq.io", "<email>, <email>, <email>"),
        ("/home/wren/a /data/wren/b /tmp/cache_Wren", "/home/user/a /data/user/b /tmp/cache_user"),
        ("wren@box:~$ ls /mnt/wren /opt/wrench", "user@host:~$ ls /mnt/user /opt/wrench"),
        ("C:\\Users\\li\\a D:\\li\\li_conv.py", "C:\\Users\\user\\a D:\\user\\li_conv.py"),
        ("/home/tvm/tvm/python/tvm/a.py", "/home/user/tvm/python/tvm/a.py"),
        ("/home/CORP/wren/tvm /srv/wren", "/home/user/tvm /srv/user"),
        ("/home/ad.example.org/wren/a /home/local/CORP/finch/b", "/home/user/a /home/user/b"),
        ("/home/WREN/tvm/a.py", "/home/user/tvm/a.py"),
        ("--token=abcdefgh --api-key abcdefgh", "--token=<secret> --api-key <secret>"),
        ("[here](https://example.org/email/unsubscribe/0a1b).", "[here](<link>)."),
        ("To unsubscribe, visit\n<https://example.org/u/0a1b>", "To unsubscribe, visit\n<<link>>"),
        ("connect to server 192.168.1.50", "connect to server <address>"),
        ("the receiver 10.1.2.3", "the receiver <address>"),
        ('os.environ["MY_TOKEN"] = "abc def"', 'os.environ["MY_TOKEN"] = "<secret>"'),
        ("os.putenv('MY_SECRET', 'abcdef')", "os.putenv('MY_SECRET', '<secret>')"),
        ("DB_PASS=swordfish SHOP_PASS=fish", "DB_PASS=<secret> SHOP_PASS=<secret>"),
        ("MAPS_KEY=" + "a1" * 16, "MAPS_KEY=<secret>"),
        ("curl -s -u me:swordfish example.org", "curl -s -u <secret> example.org"),
        ("curl --user 'me:sword fish' example.org", "curl --user <secret> example.org"),
        ("password: 'correct horse, battery'", "password: '<secret>'"),
        ('--password "it\'s a horse" -v', '--password "<secret>" -v'),
        ("host 2001:DB8::A334 and FE80::1", "host <address> and <address>"),
        ("at 02-00-5E-10-00-01 and 00-15-17-10-00-01", "at <address> and <address>"),
    ],
)
def test_personal_details_and_secrets_are_removed(text, expected):
    assert redact(text) == expected
    assert redact(expected) == expected


@pytest.mark.parametrize(
    "text",
    [
        *(sample.log for sample in SAMPLES.values()),
        "tvm-0.9.dev369+g24267492d-py3.8 xtc-tvm-python-bindings==0.19.0.12",
        "libcudnn.so.8.9.2.26 in /opt/sdk/2.27.0.24/lib, cuDNN version: 8.9.2.26",
        "nvidia-cublas-cu12==12.1.3.1 and TensorRT-8.6.1.6",
        "/data/local/tmp/a /data/tvm-0.19/b /data/model.onnx /mnt/d/tvm tests/data/resnet/a",
        "On 2 devices, it fails",
        "version `GLIBCXX_3.4.32' not found",
        "bind to 0.0.0.0:9090 and 127.0.0.1:9190",
        "[12:30:45] tvm::runtime::Add(dead::beef) aten::add",
        "expected a token: identifier, found token=EndOfFile",
        "def @main(%x) memcpy@GLIBC_2.14 y = a@b.transpose() git@example.org:a/b.git",
        "model = load(token=token, max_token: 4096)",
        "type signature=float32x4",
        "y = x@self.weight in main@libtvm.so from build@module.cc:12",
        "PassContext(disabled_pass=['FuseOps']) TVM_PASS=Inline key='android' RPC_KEY=rasp4b",
        'eos_token="</s>", password=args.password, token=os.environ["T"] --token $HF_TOKEN',
        '@dispatch.register(token="relax")',
        '["token", "embedding"] python -u train.py',
        "log-24-01-02-10-20-30.txt at 24-01-02-10-20-30",
        "commit " + "0a1b" * 10 + " _ZN3tvm7runtime6detail8LogFatal5Entry8FinalizeEv",
    ],
    ids=lambda text: text[:20],
)
def test_versions_and_messages_are_untouched(text):
    assert redact(text) == text


def test_a_private_key_goes_and_its_lines_stay():
    key = "-----BEGIN RSA PRIVATE KEY-----\nMIIEabc+\nMIIEdef/\n-----END RSA PRIVATE KEY-----"
    assert redact(key).split("\n")[1:] == ["<secret>", "<secret>", "-----END RSA PRIVATE KEY-----"]


@pytest.mark.parametrize("ends", [True, False])
@pytest.mark.parametrize(
    ("label", "headers"),
    [
        ("RSA PRIVATE KEY", "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n\n"),
        ("PGP PRIVATE KEY BLOCK", "Version: GnuPG v2.0\n\n"),
        ("ENCRYPTED PRIVATE KEY", ""),
    ],
)
def test_a_keys_headers_do_not_shield_its_body(label, headers, ends):
    key = (
        f"-----BEGIN {label}-----\n{headers}MIIEabc+\nMIIEdef/\n" + ends * f"-----END {label}-----"
    )
    assert "MIIE" not in redact(key)
    assert redact(key).count("\n") == key.count("\n")
    assert secret_warnings({"code": key}, {})


def test_redaction_needs_only_the_standard_library():
    program = "import matcher.logs.redact"
    assert subprocess.run([sys.executable, "-S", "-c", program], check=False).returncode == 0
