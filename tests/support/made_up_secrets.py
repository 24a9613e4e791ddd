"""Random secrets, the ways to write one, and texts that only look like it."""

import random
import string

_ALPHANUMERIC = string.ascii_letters + string.digits
KEYS = {
    "base64": (_ALPHANUMERIC + "+/", 40),
    "base64url": (_ALPHANUMERIC + "-_", 43),
    "hex": ("0123456789abcdef", 32),
    "alphanumeric": (_ALPHANUMERIC, 24),
    "django": (string.ascii_lowercase + string.digits + "!@#$%^&*(-_=+)", 50),
    # All of ASCII but what would have to be escaped in one of the forms.
    "symbols": (_ALPHANUMERIC + "!#$%&()*+,-./:;=?@[]^_{|}~", 20),
}
_TELLING = 8  # characters in a row

# § is the value.
FORMS = [
    *("| User | Password |\n|---|---|\n| ada | § |", "| user | **API key** | role |\n| ada | `§` | admin |"),
    *('user,password\nada,"§"\n', 'name;Passwort;role\r\nada;"§";admin\r\n', "user\tpassword\nada\t§"),
    *(" id | password \n----+---------\n  1 | § \n(1 row)", "USER   PASSWORD   ROLE\nada    §   admin"),
    *("Passwort: §", "Mot de passe\xa0: §", "password:\xa0§", "Contraseña = '§'", "密码：§", "Пароль от базы: §"),
    *("Das Kennwort lautet § für alle", "パスワードは § です", "la contraseña del servidor es §"),
    *("page.fill('#password', '§')", "cy.get('[name=password]').type('§')", 'textbox "Password" [ref=e4]: §'),
    *("echo '§' | wrangler secret put SIGNER", "echo 'MAILER=§' >> .env.local", "tee .env <<'EOF'\nMAILER=§\nEOF"),
    *("The password is § for now.", "my password is §", "Log in with password § please", "Use § as the password"),
    *("SECRET_KEY = '§'", "AWS_SECRET_ACCESS_KEY=§", "aws_secret_access_key = §", "password: §", '{"apiKey": "§"}'),
    *(
        "export DB_PASSWORD='§'",
        "TOKEN ?= §",
        'token := "§"',
        "'password' => '§',",
        "Server=db;Password=§;Pooling=true",
    ),
    *('API_KEY_BILLING="§"', 'char password[64] = "§";', 'NSString *secret = @"§";', '#define API_KEY "§"'),
    *('std::string secret("§");', 'secret.assign("§", 40);', 'if (password == "§") {', 'if ("§" === apiToken) {'),
    *('private_key "§";', 'Dim password As String = "§"', 'const TOKEN: &\'static str = "§";', "requirepass §"),
    *('<add key="ApiKey" value="§" />', '<property name="db.password" value="§"/>', "<apiKey>§</apiKey>"),
    *('<input value="§" name="password">', '<string name="api_key">§</string>', "<password><![CDATA[§]]></password>"),
    *("<key>ClientSecret</key>\n  <string>§</string>", "<name>db.password</name>\n<value>§</value>"),
    *("- name: API_TOKEN\n  value: §", "- value: §\n  name: DB_PASSWORD", "password: |\n  §", "api_key:\n  §"),
    *('{"name": "DB_PASSWORD", "value": "§"}', '{\n "Name": "API_KEY",\n "Value": "§"\n}', "password:\n  value: §"),
    *('variable "db_password" {\n  type = string\n  default = "§"\n}', "kind: Secret\ndata:\n  dsn: §\n"),
    *("ParameterKey=DBPassword,ParameterValue=§", '["deploy", "--password", "§"]', "args:\n  - --token\n  - §"),
    *("define('DB_PASSWORD', '§');", 'os.environ.setdefault("API_KEY", "§")', 'client.setPassword("§");'),
    *('headers.set("X-Api-Key", "§")', 'process.env.JWT_SECRET || "§"', 'config("SECRET_KEY", default="§")'),
    *('requests.get(url, auth=("ada", "§"))', 'smtp.login("ada", "§")', 'new NetworkCredential("ada", "§")'),
    *('DriverManager.getConnection(url, "ada", "§")', "gh secret set NPM_TOKEN --body '§'", "keytool -storepass §"),
    *(
        "aws ssm put-parameter --name /shop/db_password --value '§'",
        "openssl rsa -passin pass:§",
        "sqlcmd -U sa -P '§'",
    ),
    *("echo '§' | docker login -u ada --password-stdin", "htpasswd -b users ada '§'", "ldapsearch -x -w '§'"),
    *('ConvertTo-SecureString "§" -AsPlainText', "machine git.example login ada password §", "mysql -u root -p'§'"),
    *("postgres://app:§@db.example/shop", "jdbc:oracle:thin:app/§@db:1521", "curl -u 'ada:§' https://x.example"),
    *("CREATE USER app IDENTIFIED WITH sha256_password BY '§';", "alter role app with encrypted password '§';"),
    *("SET PASSWORD FOR 'app'@'%' = '§';", "UPDATE users SET password = crypt('§', gen_salt('bf'));"),
    *("INSERT INTO users (id, name, password) VALUES (1, 'Ada', 'x'), (2, 'Bo, Jr', '§');", "| API token | § |"),
    *("The password for the staging database is § now.", "I changed the password to §", "my API key is `§`"),
    *("Log in as ada with password §", "Use § as the password.", "Here is the token for staging: §"),
    *("Here is my API key:\n\n§",),
]
HARMLESS = [
    "| Secret | Value |\n|---|---|\n| `DEPLOY_TOKEN` | From the settings page |",
    *("All tests pass: `make test`", "With real credentials: `make verify`", "grep 'redis://[^:]+:[^@]+@' app.log"),
    *("For the login password: argon2id", "The password is hashed with bcrypt", "Session token: JWT", "secret: HS256"),
    *("The signing secret is RS256.", "Password: 12 characters at least", "token: short-lived and signed"),
    *(
        "Reset token: 15-minute expiry",
        "password: varchar(255)",
        "API_KEY=your-api-key-here",
        "Password: PBKDF2-SHA256",
    ),
    *('"password": "Password must be longer"', 'const THEME_KEY = "app.theme"', 'token = "identifier"'),
    *("private_key: /etc/ssl/private/shop.pem", 'api_key: "OPENAI_API_KEY"', "password: op://shop/db/password"),
    *('log("password=" + password + "&user=" + user)', "print('token:', token, 'left')", "token = os.Args[2]"),
    *("Send it as Authorization: Bearer token.", "The password is in 1Password", "All 12 tests pass in 0.52s"),
    *("fn sign(key: &PKey<Private>) -> Vec<u8> { todo!() }", "let key = Rsa::<Private>::generate(2048);"),
    *('<input type="password" name="password" id="password2">', '<label for="password">Password</label>'),
    *('page.getByLabel("password").fill(value)', 'if kind == "password":', "| token | string | yes |"),
    *("The token is stored in auth/token_v2.json", "secret_name: billing-tls-2026", "--password-stdin < file"),
    *("INSERT INTO users (name, password) VALUES ($1, $2)", "The key is 6f1d2c3e-8a4b-4c5d-9e6f-0a1b2c3d4e5f"),
    *("- name: REGION\n  value: eu-west-1\n- name: API_TOKEN\n  valueFrom: vault", "Rows are identified by their id"),
]


def random_values(kind, count, seed=0):
    """The first ones begin with each character of the alphabet in turn."""
    alphabet, length = KEYS[kind]
    chance = random.Random(f"{kind}{seed}")
    starts = chance.sample(alphabet, len(alphabet))
    return [starts[n % len(starts)] + "".join(chance.choices(alphabet, k=length - 1)) for n in range(count)]


def is_stored(value, text):
    return any(value[at : at + _TELLING] in text for at in range(len(value) - _TELLING + 1))
