"""Writes and reads orders as an application on Confluent's client would.

Usage: confluent_client.py write|read BROKERS REGISTRY PREFIX
`write` registers schemas and fills PREFIX-avro and PREFIX-protobuf. `read` prints the key and
value of each record in PREFIX-to-avro and PREFIX-to-protobuf.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

from confluent_kafka import Consumer, KafkaError, Message, Producer, TopicPartition
from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pb2, json_format, message_factory

SCHEMAS = Path(__file__).parent / "schemas"
NOON = datetime(2024, 1, 1, 12, 0, 0, 250, tzinfo=UTC)
NAMES = {"subject.name.strategy.type": "TOPIC"}


def order_class() -> type:
    command = ["protoc", "--include_imports", "-o/dev/stdout", "order.proto"]
    described = subprocess.run(command, cwd=SCHEMAS, check=True, capture_output=True).stdout
    files = descriptor_pb2.FileDescriptorSet.FromString(described).file
    return message_factory.GetMessages(files)["shop.Order"]


def value_of(topic: str) -> SerializationContext:
    return SerializationContext(topic, MessageField.VALUE)


def key_of(topic: str) -> SerializationContext:
    return SerializationContext(topic, MessageField.KEY)


def write(brokers: str, registry: SchemaRegistryClient, prefix: str) -> None:
    producer = Producer({"bootstrap.servers": brokers})
    order = {"state": "PAID", "note": "é", "at": NOON, "tags": ["a", "b"], "buyer": {"name": "Ann"}}

    topic = f"{prefix}-avro"
    newer = (SCHEMAS / "order.avsc").read_text()
    older = json.loads(newer)
    older["fields"] = older["fields"][:2]
    key = AvroSerializer(registry, '"string"', conf=NAMES)
    versions = [
        (json.dumps(older), {"id": 1, "state": "NEW"}),
        (newer, {"id": 2, "total": Decimal("-12.50"), **order}),
    ]
    for schema, record in versions:
        value = AvroSerializer(registry, schema, conf=NAMES)(record, value_of(topic))
        producer.produce(topic, value, key(f"k{record['id']}", key_of(topic)))
    registry.register_schema(f"{prefix}-to-avro-value", Schema(newer, "AVRO"))
    registry.register_schema(f"{prefix}-to-avro-key", Schema('"string"', "AVRO"))

    topic = f"{prefix}-protobuf"
    message = order_class()(id=3, total=0.25, **order)
    value = ProtobufSerializer(type(message), registry, NAMES)(message, value_of(topic))
    producer.produce(topic, value, "k3")
    # This registers the sink's schema.
    ProtobufSerializer(type(message), registry, NAMES)(message, value_of(f"{prefix}-to-protobuf"))

    # This client registers descriptors, while Java's registers the text.
    registry.register_schema("a/buyer", Schema((SCHEMAS / "buyer.proto").read_text(), "PROTOBUF"))
    references = [SchemaReference("buyer.proto", "a/buyer", 1)]
    text = Schema((SCHEMAS / "order.proto").read_text(), "PROTOBUF", references)
    frame = registry.register_schema("as-text", text).to_bytes(5)
    producer.produce(topic, frame + value[5:], "k3")
    if producer.flush(60) > 0:
        sys.exit("the broker took no records")


def records(brokers: str, topic: str) -> Iterator[Message]:
    consumer = Consumer(
        {
            "bootstrap.servers": brokers,
            "group.id": topic,
            "enable.auto.commit": False,
            "enable.partition.eof": True,
            "fetch.wait.max.ms": 10,
        }
    )
    consumer.assign([TopicPartition(topic, 0, 0)])
    while (record := consumer.poll(60)) is not None and record.error() is None:
        yield record
    if record is None or record.error().code() != KafkaError._PARTITION_EOF:
        sys.exit(f"cannot read {topic} to its end")


def read(brokers: str, registry: SchemaRegistryClient, prefix: str) -> None:
    topic = f"{prefix}-to-avro"
    avro = AvroDeserializer(registry, conf=NAMES)
    for record in records(brokers, topic):
        value = avro(record.value(), value_of(topic))
        print(avro(record.key(), key_of(topic)), json.dumps(value, default=str))

    topic = f"{prefix}-to-protobuf"
    protobuf = ProtobufDeserializer(order_class(), NAMES)
    for record in records(brokers, topic):
        value = json_format.MessageToDict(protobuf(record.value(), value_of(topic)))
        print(record.key().decode(), json.dumps(value))


def main(action: str, brokers: str, url: str, prefix: str) -> None:
    {"write": write, "read": read}[action](brokers, SchemaRegistryClient({"url": url}), prefix)


if __name__ == "__main__":
    main(*sys.argv[1:])
