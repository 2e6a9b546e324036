"""A JVM that is full of secrets, and whose names are made to break out of any format."""

import lab

SECRETS = {
    "heap": "secret-on-the-heap",
    "final field": "secret-in-a-final-field",
    "constant": "secret-in-a-constant",
    "property": "secret-in-a-property",
    "argument": "secret-in-an-argument",
    "path": "secret-in-a-path",
    "environment": "secret-in-the-environment",
}
HOSTILE_CLASS = "Payroll</script><img src=x onerror=alert(1)>]]>&amp\"'\\\n\x1bc"
HOSTILE_MEMBER = "Salary&lt\"'\\N\n*** \x1bc"


def shown(name: str) -> str:
    """A class's or method's name as c2scope writes it for people."""
    return name.replace("/", ".").replace("\n", "\\u000a").replace("\x1b", "\\u001b")


class WithSecretEnvironment(lab.Workload):
    @property
    def environment(self) -> dict[str, str]:
        return super().environment | {"TOKEN": SECRETS["environment"]}


def crash(jdk: lab.Jdk) -> lab.Recording:
    """A crash in a JVM that holds all of SECRETS, while it compiles a method with hostile names."""
    flags = (lab.NO_OSR, *lab.compile_only("*::sum*", "*::deduct*"), "-XX:CompileCommand=dontinline,*::audit*")
    flags += (f"-Dtoken={SECRETS['property']}", f"-XX:LogFile=/{SECRETS['path']}", "-XX:+DebugNonSafepoints")
    flags += ("-XX:CompileThresholdScaling=0.1",)
    workload = WithSecretEnvironment("Discreet", lab.java("Discreet").source, flags, (SECRETS["argument"],))
    return lab.record(jdk, workload, crash=True)
