"""What travels: topics, the CloudEvents envelope, record types and the Kafka connection."""
