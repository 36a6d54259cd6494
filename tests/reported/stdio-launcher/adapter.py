import importlib


class Adapter:
    def __init__(self, version):
        self.policy = {"secrets": {"variables": ["OPENAI_API_KEY"]}, "watch": [f"{version}.py"]}
        self.launcher = importlib.import_module(version).Launcher(["true"])

    def spawn(self, session):
        self.launcher.run_server({})
