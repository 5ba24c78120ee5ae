"""Print a jar lock for Maven artifacts and all that they need at run time. Needs `mvn`.

python benchmarks/lock_jars.py org.neo4j:neo4j:5.26.30 org.neo4j.client:neo4j-browser:5.24.0
"""

import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path


def resolve(coordinates):
    dependencies = "".join(
        "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>".format(
            *one.split(":")
        )
        for one in coordinates
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(
            "<project><modelVersion>4.0.0</modelVersion><groupId>lock</groupId><artifactId>lock</artifactId>"
            f"<version>1</version><dependencies>{dependencies}</dependencies></project>"
        )
        options = ["-DincludeScope=runtime", "-DoutputAbsoluteArtifactFilename=true", "-DoutputFile=list"]
        subprocess.run(["mvn", "-q", "-B", "dependency:list", *options], cwd=folder, check=True, stdout=sys.stderr)
        return [line.split()[0] for line in Path(folder, "list").read_text().splitlines() if ":jar:" in line]


if __name__ == "__main__":
    print("# Written by benchmarks/lock_jars.py", *sys.argv[1:])
    for line in sorted(resolve(sys.argv[1:])):
        group, artifact, _, *classifier, version, _, path = line.split(":")
        content = Path(path).read_bytes()
        print(f"{group}:{artifact}:{version}:{''.join(classifier)}", len(content), hashlib.sha256(content).hexdigest())
