FROM python:3.15-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/leanpick \
    && /opt/leanpick/bin/pip install --no-cache-dir --constraint requirements.lock .

FROM python:3.15-slim
RUN useradd --uid 10001 --create-home leanpick \
    && install --directory --owner leanpick --mode 700 /data
COPY --from=build /opt/leanpick /opt/leanpick
# Without LEANPICK_DATABASE_URL, the SQLite file goes under /data.
ENV PATH="/opt/leanpick/bin:$PATH" XDG_DATA_HOME=/data
USER 10001
WORKDIR /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["leanpick"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
