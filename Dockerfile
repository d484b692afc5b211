FROM python:3.12-slim

WORKDIR /source
COPY . .
RUN pip install --no-cache-dir --no-deps --require-hashes --requirement requirements.lock \
 && pip install --no-cache-dir --no-deps . \
 && rm -r /source \
 && useradd --create-home guanghu \
 && install --directory --owner guanghu --mode 700 /data

USER guanghu
WORKDIR /data
ENV GUANGHU_DATA_DIR=/data GUANGHU_LOG_FORMAT=json
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["guanghu"]
CMD ["start", "--host", "0.0.0.0"]
