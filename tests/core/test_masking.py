import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentctx.core.masking import masked, masked_together
from agentctx.core.masking.commands import LONGEST, MARK, abridged, abridged_again
from agentctx.core.shell import classify

SECRET = "Zq7xV9w2Lm4Tb8Kp"
COMMANDS = [
    "API_KEY={} make",
    "export API_KEY2={} API_KEYS={}",
    "DBPASS={} PGPASSWORD={} MYSQL_PWD={} DB_PW={} GH_PAT={} make",
    "DB_PASSWORD_OF_THE_READ_ONLY_REPLICA={} make",
    "deploy --token {} --client-secret={} --pass {} --secret-string {}",
    "run 'x;AccountKey={}'",
    'curl -H "Authorization: ApiKey {}" -H "authorization: {}" -H "X-Api-Key: {}" x',
    "curl -fsSu admin:{} x",
    "curl x --proxy-user 'ann:{}'",
    "curl -b 'session={}' -H 'Cookie: a={}' x",
    'curl -d \'{{"password": "{}"}}\' x',
    "curl 'https://files.example/f?X-Amz-Signature={}&a=1' 'https://b.example/?sv=1&sig={}'",
    "psql postgres://app:{}/x@db/app",
    "psql postgres://app:a@{}@db/app",
    "psql -c \"ALTER USER app WITH PASSWORD '{}'\"",
    "mysql -uroot -p{} -e \"CREATE USER a IDENTIFIED BY '{}'\"",
    "sshpass -p {} ssh db",
    "python -c \"API_KEY = '{}'\"",
    "node -e \"const token = '{}'\"",
    "gh secret set DEPLOY --body {}",
    "npm config set //registry.example/:_authToken {}",
    "aws configure set aws_secret_access_key {}",
    "aws ssm put-parameter --name a --value {} --type SecureString",
    "kubectl create secret generic a --from-literal=db={}",
    "echo {} | vercel env add STRIPE production",
    "printf %s '{}' | wrangler secret put STRIPE",
    "docker login -u ann --password-stdin <<< {}",
]
PROSE = [
    "The password is {}, remember.",
    "The password for the staging db is {}.",
    "My API key for staging: {}",
    "here is my api key:\n{}",
    "Here's the token\r\n\r\n{}\r\nUse it.",
    "The key is below.\n```text\n{}\n```",
    "**Client secret:**\n- `{}`",
    "password: {}\nuser: me",
    "- name: API_TOKEN\n  value: {}",
    '{{"name": "DB_PASSWORD", "value": "{}"}}',
    '"{{\\"apiKey\\": \\"{}\\"}}"',
    "<password>{}</password>",
    "machine a.example login ann password {}",
    'os.environ["API_KEY"] = "{}"',
    'setenv("API_KEY", "{}")',
    'api_key: str = "{}"',
    "ENV SECRET_KEY {}",
    "| API key | {} |",
    "https://a.example/?api_key={}&page=2",
    "İİ token={}",
    "Use this one: {}{}.",
]


@pytest.mark.parametrize("form", COMMANDS + PROSE)
def test_a_named_secret_is_masked(form):
    secrets = [f"{SECRET[n:]}{SECRET[:n]}" for n in range(form.count("{}"))]
    text = form.format(*secrets)
    assert not [each for each in secrets if each in masked(text)]
    assert masked(text).startswith(form.partition("{")[0][:8])


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ("The password is {}, remember.", "hunter22"),
        ("The password for the staging db is {}.", "Tr0ub4dor&3"),
        ("password: {}\nuser: me", "swordfish"),
        ("my password:\n{}", "swordfish"),
        ('DB_PASSWORD="{}" make', "two words"),
        ("export GITHUB_TOKEN={}", "abcdef"),
        ("deploy --token {} now", "hunter2"),
        ("deploy --key {} now", "correct-horse"),
        ("AWS_SECRET_ACCESS_KEY={}", "wJalrXUtnFEMI/K7MDENG/bPxRfiCY"),
        ("https://a.example/?api_key={}&page=2", "0f9e8d7c6b5a"),
        ("mysql -u root -p{} app", "tiger"),
        ("-----BEGIN RSA PRIVATE KEY-----{}-----END RSA PRIVATE KEY-----", "\nMIIE\nabc\n"),
        (
            "-----BEGIN PRIVATE KEY-----{}\n\nThat is how it starts.",
            f"\n{SECRET * 4}\n{SECRET * 2}",
        ),
        ("Use password={}, then.", "key=" * 50_000),
        ("Use password={}, then.", "aB3" * 5000),
        ("Use password={}, then.", "a" * 296 + ".txt" + "1" * 9),
    ],
    ids=lambda text: text[:30],
)
def test_a_secret_is_masked_whole_and_its_sentence_kept(form, secret):
    assert masked(form.format(secret)) == form.format("***")


@pytest.mark.parametrize(
    "prefix", "ghp_ sk-ant-api03- sk_live_ whsec_ glpat- xoxb-1- AIza hvs. SG. acme_live_".split()
)
@pytest.mark.parametrize("form", ["Use `{}`.", "a\\n{}", "https://a.example/{}/b", "x%3D{}"])
def test_a_key_is_known_by_its_shape(prefix, form):
    assert masked(form.format(prefix + SECRET * 2)).endswith(form.format("***")[-5:])
    assert SECRET not in masked(form.format(prefix + SECRET * 2))


@pytest.mark.parametrize(
    "text",
    [
        "the key: use X",
        "echo foo > bar",
        "--- PASS: TestFetchV2 (0.01s)",
        "The password is wrong, so reset the password to something longer.",
        "token: expired. Use the bearer token from $TOKEN, and set API_KEY=$KEY or TOKEN=<yours>.",
        "sorted(rows, key=len), max_tokens=4096, sort_key=name, auth: OAuth2",
        "The secret is in config/secrets.yaml, the key is DATABASE_URL_V2, tests pass 100%.",
        "curl -u is fine, and mysql --port 3306 too. Fix login -- please.",
        "connect(password=password, token=self.token)\nself.password = password\n",
        "if not password:\n    return\ntoken = read_token(path)\n",
        "Refresh the token\n9fceb02d0ae598e95dc970b74767f19372d61af8\n",
        "http://localhost:3000/@scope/pkg and curl x; docker run -u 1000:1000 a",
        "npm_package_config_port hf_hub_download_to_cache task-force-of-the-year",
        "toolu_01A9xQ7mZk3Lp0Rt5Vb8Nc2D sha512-Zq7xV9w2Lm4Tb8KpZq7xV9w2Lm4Tb8Kp",
        'if "-----BEGIN PRIVATE KEY-----" in text:\n    refuse(text)\n',
        "…4368 tokens truncated…p/refs_test.go:214",
    ],
)
def test_ordinary_text_is_not_masked(text):
    assert masked(text) == text


def test_a_secret_is_masked_where_it_comes_again_but_a_word_is_not():
    said = [f"./run -x{SECRET}", f"TOKEN={SECRET} PASSWORD=postgres", "Start postgres."]
    assert masked_together(said) == ["./run -x***", "TOKEN=*** PASSWORD=***", "Start postgres."]


@pytest.mark.parametrize(
    "command",
    [
        *(form.replace("{}", "hunter2").replace("{{", "{") for form in COMMANDS),
        "export DB_PASSWORD='hunter2 hunter2'",
        "run --key hunter2 'y?key=hunter2' sk-ant-hunter2hunter2hunter2",
        "echo hunter2 | tee .env",
        "cat > .env <<EOF\nhunter2\nEOF",
        "cat > .env <<EOF\nhunter2",
        "git commit -am hunter2 # hunter2",
        'gh pr create --title hunter2 --body "$(printf "a hunter2 b")"',
        "sed -i 's/old/hunter2/' .env",
        "ssh db 'bash -c \"echo hunter2\"'",
        "x" * (LONGEST - 12) + " TOKEN='hunter2 and more'",
    ],
)
def test_a_stored_command_has_not_even_a_weak_secret(command):
    assert "hunt" not in abridged(command)


def test_a_stored_command_has_no_key_that_was_a_bare_argument():
    chance = random.Random(1)
    alphabets = [string.ascii_letters + string.digits, "0123456789abcdef"]
    keys = ["".join(chance.choices(each, k=40)) for each in alphabets for _ in range(200)]
    keys.append("wJalrXUtnFEMI/K7MDENG/bPxRfiCY8x1Qm2ZpL0")
    assert not [key for key in keys if key[:12] in abridged(f"./deploy {key} X={key}")]


@pytest.mark.parametrize(
    "command",
    [
        "cat src/token.py 'my notes/a b.md'",
        "git log --author me 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "cd /tmp/tmp.Zq7xV9w2Lm4Tb8Kp && CFLAGS='-O2 -g' GOFLAGS=-mod=mod make 2>&1 | tail -5",
        "export TMP=$(mktemp -d); source .venv/bin/activate; pytest -p no:x --tb=short",
        "bash -lc 'sed -n \"1,9p\" a.py'",
        "go test ./... -run 'TestFetch|TestPush' -count=1 >/tmp/out.log",
        "deploy --token $TOKEN --max-tokens=5",
        "ssh db 'git pull'",
    ],
)
def test_what_the_audit_reads_of_a_command_is_kept(command):
    assert abridged(command) == command


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        ("git add a && git commit -m 'Mend the lid' | tail", "git add a && git commit -m … | tail"),
        ("url=$(gh pr create --title 'A lid' --draft)", "url=$(gh pr create --title … --draft)"),
        ("PYTHONPATH=src python -c 'import lid'", "PYTHONPATH=src python -c …"),
        (
            "curl --data '{\"a\": 1}' 'https://a.example/b?c=d'",
            "curl --data … 'https://a.example/b?c=***'",
        ),
        ("grep -rn 'def lid' src", "grep -rn … src"),
    ],
)
def test_free_text_leaves_only_a_mark(command, kept):
    assert MARK.sub("…", abridged(command)) == kept


def test_commands_that_differ_only_in_their_text_still_differ():
    assert abridged("python -c 'import lid'") != abridged("python -c 'import spout'")


@pytest.mark.parametrize(
    "command",
    [
        "awk 'NR>=3 && NR<=8 {printf \"%d: %s\", NR, $0}' a.py",
        'sed -n 1,9p $(go env GOMODCACHE)/a.go "$(ls -t | head -1) b"',
        "sed -i -e 's/a b/c/' -e /x/d 'a b.py' src/c/d/g",
        "echo 'a b' >> 'c d.txt'",
    ],
)
def test_a_stored_command_touches_the_same_files(command):
    assert classify(abridged(command), "/r") == classify(command, "/r")


_PIECES = """echo|sed|git|curl|bash -c|-m|--token|TOKEN=|a b|'|"|\\|;|$(|)|<<<|<<EOF|EOF|\n|#|=|?
|https://a:b@c/|ghp_| | | """.split("|")


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*_PIECES, SECRET, "|"]), max_size=12).map("".join))
def test_any_text_can_be_masked_and_a_stored_command_again(text):
    assert SECRET[:8] + "x" not in masked(f"API_TOKEN={SECRET[:8]}x {text}")
    assert len(abridged_again(abridged(text))) <= LONGEST + 1
