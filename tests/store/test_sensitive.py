import pytest

from kgneo.store.sensitive import Sensitivity, is_public, of_name, of_sample

NAMES = {
    Sensitivity.CREDENTIAL: """password passwordHash PASSWORD hashed_password passwd user_pwd api_token APIKey apikey
        accessToken client_secret private_key_pem AWS_SECRET_ACCESS_KEY 密码 登录密码 密碼 密码哈希
        API密钥 password@en""",
    Sensitivity.SECRET: """secret token githubToken token_hash sessionId credentials 令牌 验证码
        pass user_pass dbPass otp_seed mfaKey""",
    Sensitivity.CONTACT: """email eMail e-mail emails email_address workEmail phone phoneNumber phone_no mobile tel
        address addressLine1 shipping_address last_ip ssn id_card zip_code 邮箱 电子邮件 手机号 手机号码 联系电话 電話
        家庭住址 收货地址 身份证号码 微信号 QQ号 http://xmlns.com/foaf/0.1/phone""",
    Sensitivity.NONE: """name title hotel headphone microphone automobile phone_model mobile_friendly token_count
        secretary secret_identity keywords key passage passengers author zipper ship born email_verified web_address
        mountain_pass pass_rate 手机型号 邮票 电话区号 图片地址 密码学分支 出生地""",
}


@pytest.mark.parametrize("kind", NAMES)
def test_names_tell_what_a_property_holds(kind):
    assert {name: of_name(name) for name in NAMES[kind].split() if of_name(name) is not kind} == {}


@pytest.mark.parametrize(
    ("owner", "name", "values", "kind"),
    [
        ("User", "login", ["ann@example.org", "bo@example.org", ""], Sensitivity.CONTACT),
        ("User", "账号", ["13800138000"], Sensitivity.CONTACT),
        ("User", "h", ["$2b$12$" + "a" * 53], Sensitivity.SECRET),
        ("Job", "target", ["postgres://app:pw@db.example/main"], Sensitivity.SECRET),
        ("ApiKey", "value", ["abc"], Sensitivity.CREDENTIAL),
        ("Phone", "number", [], Sensitivity.CONTACT),
        ("Book", "isbn", ["978-0-14-143951-8", "9780141439518", "0141439513"], Sensitivity.NONE),
        ("Book", "released", ["1999-03-31"], Sensitivity.NONE),
        ("Book", "url", ["https://example.org:8080/@ann"], Sensitivity.NONE),
        ("Post", "text", ["ann@example.org", "hello", "write to bo@example.org"], Sensitivity.NONE),
    ],
)
def test_values_and_labels_tell_what_names_do_not(owner, name, values, kind):
    assert of_sample(owner, name, values) is kind


def test_places_and_organisations_are_public():
    assert all(map(is_public, ["Museum", "ArtMuseum", "Companies", "博物馆", "酒店"]))
    assert not any(map(is_public, ["User", "CompanyEmployee", "Entity", "店员"]))
