"""A turn and a crowd on PostgreSQL and Redis, with one server and two, beside a bare consumer.

python -m benchmarks.turns_scaled
"""

import asyncio
import tempfile
from pathlib import Path

import psycopg

from benchmarks.contenders import Bare, Guanghu
from benchmarks.turns import CROWD, crowd, one_talker, parts_of_a_turn
from tests.support.cluster import Cluster


def main(folder):
    print("| | 光湖 | beside | ratio |\n|---|---|---|---|")
    with Cluster(folder, demo=True, durable=True, WRITES_PER_MINUTE=100_000) as cluster:
        with psycopg.connect(cluster.postgres.url, autocommit=True) as database:
            database.execute("CREATE DATABASE bare")
        bare = Bare("socket", folder, cluster.postgres.url.removesuffix("postgres") + "bare")
        cluster.start().enter_context(bare.running)
        reader = parts_of_a_turn(cluster.installation)["reader"]
        urls = [web.url for web in cluster.webs]
        ours = Guanghu(cluster.installation, 1 + 2 * CROWD, urls[:1])
        contenders = {"ours": ours, "bare consumer": bare}
        asyncio.run(one_talker(contenders, reader))
        for count in (1, 2):
            print(f"| **on {count} of the servers** | | | |")
            ours.serve_from(urls[:count])
            asyncio.run(crowd(contenders))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
