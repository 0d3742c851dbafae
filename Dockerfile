# One image for the web server and every worker. PyPI's torch brings its own CUDA, so it serves a GPU too.
FROM python:3.11-slim-bookworm

ENV GLYPHLAB_HOME=/data \
    HF_HOME=/data/hub \
    PIP_NO_CACHE_DIR=1 \
    PYTHONUNBUFFERED=1

WORKDIR /source
# The dependencies are several gigabytes, so they get a layer that a change to the code leaves alone.
COPY pyproject.toml ./
RUN python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" \
    > requirements.txt
RUN pip install --requirement requirements.txt
COPY README.md LICENSE ./
COPY glyphlab glyphlab
COPY crowd crowd
COPY annotation annotation
COPY training training
COPY visual visual
COPY templates templates
COPY static static
RUN pip install --no-deps .

# A new volume takes its owner from the folder that it covers.
RUN useradd --uid 10001 --create-home glyphlab \
    && install --directory --owner glyphlab --group glyphlab --mode 700 /data /data/media /data/weights /data/hub
USER glyphlab
WORKDIR /data

EXPOSE 8000
CMD ["glyphlab", "serve", "--host", "0.0.0.0"]
