profile = ContextVar("profile", default="main")

def home():
    return ROOT / profile.get()

TOKENS = home() / "tokens.json"

def read_tokens():
    return TOKENS.read_text()
