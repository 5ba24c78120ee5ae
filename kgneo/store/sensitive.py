"""Tell credentials and personal contact details by a property's name or by its values, in English and Chinese."""

import re
from enum import Enum
from functools import lru_cache
from typing import Any

from kgneo.language.fold import words
from kgneo.language.words import spell_out, stem


class Sensitivity(Enum):
    """What a property's name says that it holds."""

    NONE = "none"
    # A contact detail or an identity number. It is personal unless it is that of a place or an organisation.
    CONTACT = "contact"
    # A credential in an application's database, but an ordinary word in an encyclopedia: `token`, `secret`.
    SECRET = "secret"
    # A credential wherever it stands: `password`, `api_key`.
    CREDENTIAL = "credential"


def _anywhere(phrases: str) -> str:
    """A pattern for any of some phrases as whole words. `api_key` also stands for `apikey` and `api keys`."""
    return rf"\b(?:{'|'.join(phrases.replace('_', ' ?').split(','))})(?:s|es)?\b"


def _as_head(phrases: str) -> str:
    """As `_anywhere`, but only as the name's head word: `home phone number` matches, and `phone model` does not."""
    return _anywhere(phrases) + rf"(?: ?(?:{_FORMS}))*$"


def _chinese(terms: str) -> str:
    """A pattern for a name that ends in one of some terms: 手机号码 matches 手机, and 手机型号 does not."""
    return rf"(?:{'|'.join(terms.split())})(?: ?(?:号码|号|码|地址|账号|值|哈希|密文|明文|{_FORMS}))*$"


# Words that follow a head word without changing what is meant.
_FORMS = r"\d+\b|number|num|no|nr|id|line|value|hash|digest|encrypted|enc|plain|raw|list|info|detail|code|s|home|work"
_CREDENTIAL = _anywhere(
    "(?:user|login|db|admin|hashed)?pass_(?:word|wd|phrase|code|hash)(?:hash|salt|digest)?,pwd,passw,mima,"
    "(?:api|access|secret|private|signing|encryption|ssh|auth|app)_key,"
    "(?:api|access|refresh|auth|bearer|session|reset|oauth|csrf|id)_token,(?:api|app|client|otp|totp|mfa)_secret,"
    "jwt,cvv,cvc,(?:credit|debit|bank)_card_(?:number|num|no),connection_string,security_answer,recovery_code"
)
_SECRET = _as_head(
    "secret,token,credential,otp,totp,pw,auth,authorization,session_(?:id|key),cookie,licen[cs]e_key,"
    "(?:verification|activation|reset|backup|auth)_code,seed_phrase,"
    "(?:otp|totp|mfa|2fa)_(?:seed|key),(?:user|login|db|admin|smtp|ftp)_pass"
)
# Alone it is short for a password; after most words, as in `mountain pass`, it is not.
_BARE_PASS = "^pass$"
_CONTACT = _as_head(
    "(?:user)?e_mail,mail,mailbox,(?:tele|cell|mobile|home|work|user)?phone,mobile,tel,fax,cell_(?:number|no),msisdn,"
    "(?:e_mail|ip|mac|home|street|postal)?address,addr,street,post_code,postal_code,zip,zipcode,contact,"
    "wechat,weixin,qq,whatsapp,skype,telegram,open_id,union_id,ip,ipv[46],"
    "ssn,social_security,passport,id_card,id_number,national_id,identity_card,tax_id,drivers?_licen[cs]e,"
    "iban,bank_account,account_(?:number|no),card_(?:number|no),(?:credit|debit|bank)_card,pin,salt,shouji,dianhua"
)
_CHINESE_CREDENTIAL = _chinese("密码 密钥 秘钥 私钥 访问令牌 刷新令牌 密保答案")
_CHINESE_SECRET = _chinese("令牌 口令 凭证 凭据 验证码 密保 盐值 授权码")
_CHINESE_CONTACT = _chinese(
    """邮箱 邮件 电邮 电话 手机 座机 传真 地址 住址 邮编 邮政编码 联系方式 微信 qq
    身份证 证件号 护照 银行卡 卡号 社保号"""
)
_NAMES = {
    Sensitivity.CREDENTIAL: re.compile(f"{_CREDENTIAL}|{_CHINESE_CREDENTIAL}"),
    Sensitivity.SECRET: re.compile(f"{_SECRET}|{_BARE_PASS}|{_CHINESE_SECRET}"),
    Sensitivity.CONTACT: re.compile(f"{_CONTACT}|{_CHINESE_CONTACT}"),
}
# A page's address is nobody's contact detail.
_LINK = re.compile(
    r"\b(?:web|website|url|image|page) address|(?:图片|封面|海报|视频|播放|下载|链接|网站|网页|官网|页面)地址"
)
# Names that mean whatever their label means, as `value` does on a `Token` node and `number` on a `Phone` node.
_BARE_NAMES = frozenset(("value", "key", "number", "hash", "code", "text", "值", "号码"))
_PUBLIC_LABELS = frozenset(
    map(
        stem,
        """airport attraction bank bar branch brand building business cafe church cinema city clinic college company
        dish food gallery hospital hotel ingredient institution landmark library manufacturer merchant museum office
        organisation organization park poi product publisher recipe restaurant school shop station store studio
        supplier theater theatre university vendor venue warehouse""".split(),
    )
)
_PUBLIC_ENDINGS = tuple(
    """馆 店 院 公司 企业 机构 学校 大学 景点 景区 公园 餐厅 商家 商户 品牌 银行 车站 机场 城市
    出版社 厂商 供应商 商品 产品""".split()
)
_SECRET_VALUE = re.compile(
    r"""\$(?:2[abxy]?|argon2(?:id|i|d)|scrypt|pbkdf2[\w-]*|[156y])\$\S{16,} | (?:pbkdf2_\w+|scrypt|argon2)[$:]\S{16,}
    | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]* | -----BEGIN[ A-Z]*PRIVATE\ KEY-----.* | Bearer\ \S{16,}
    | (?:sk|rk|ghp|gho|ghs|github_pat|glpat|xox[abp])[-_][\w-]{16,} | AKIA[0-9A-Z]{16}
    | [a-z][a-z0-9+]*://[^\s:/@]*:[^\s/@]+@\S+""",
    re.VERBOSE | re.DOTALL,
)
_CONTACT_VALUE = re.compile(
    r"""(?:mailto:)?[\w.+'-]+@[\w-]+(?:\.[\w-]+)*\.[a-zA-Z]{2,}
    | \+[1-9][\d ()-]{8,18}\d | \(\d{3}\)\ ?\d{3}-\d{4} | \d{3}-\d{3}-\d{4} | 1[3-9]\d{9} | \d{3}-\d\d-\d{4}
    | [1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dXx]""",
    re.VERBOSE,
)
# No more of a value is read: a credential shows its kind at its start.
VALUE_CHARACTERS = 2_000


def _spelled(name: str) -> str:
    """`APIKey2`, `api_key_2` and `api-key-2@en` all give `api key 2`. Han characters stay together."""
    parted = re.sub(r"(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[a-zA-Z])(?=\d+$)", " ", name.partition("@")[0])
    return re.sub(r"(?<=[^\x00-\x7f]) (?=[^\x00-\x7f])", "", " ".join(words(spell_out(parted))))


@lru_cache(100_000)
def of_name(name: str) -> Sensitivity:
    """What a property holds, as far as its name tells."""
    spelled = _spelled(name)
    if _LINK.search(spelled):
        return Sensitivity.NONE
    return next((kind for kind, pattern in _NAMES.items() if pattern.search(spelled)), Sensitivity.NONE)


def of_sample(owner: str, name: str, values: list[Any]) -> Sensitivity:
    """What a property of a label or relationship type holds, as far as the label and half of its values tell."""
    if _spelled(name) in _BARE_NAMES and of_name(owner) is not Sensitivity.NONE:
        return of_name(owner)
    texts = [value.strip()[:VALUE_CHARACTERS] for value in values if isinstance(value, str) and value.strip()]
    for kind, pattern in ((Sensitivity.SECRET, _SECRET_VALUE), (Sensitivity.CONTACT, _CONTACT_VALUE)):
        if texts and 2 * sum(pattern.fullmatch(text) is not None for text in texts) >= len(texts):
            return kind
    return Sensitivity.NONE


@lru_cache(10_000)
def is_public(label: str) -> bool:
    """Whether a label stands for places, organisations or goods, whose address and telephone are not personal."""
    head_word = _spelled(label).rpartition(" ")[2]
    return stem(head_word) in _PUBLIC_LABELS or head_word.endswith(_PUBLIC_ENDINGS)
