FROM python:3.11-slim
COPY pyproject.toml README.md /src/
COPY cypher /src/cypher
COPY kgneo /src/kgneo
RUN pip install --no-cache-dir /src && rm -rf /src && useradd --create-home kgneo
USER kgneo
WORKDIR /data
ENTRYPOINT ["kgneo"]
CMD ["--help"]
