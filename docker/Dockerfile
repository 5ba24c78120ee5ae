FROM python:3.11-slim
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
COPY pyproject.toml README.md /src/
COPY cypher /src/cypher
COPY kgneo /src/kgneo
RUN pip install --no-cache-dir /src && rm -rf /src && useradd --create-home kgneo
USER kgneo
WORKDIR /data
ENTRYPOINT ["kgneo"]
CMD ["--help"]
