"""The Kafka connection: settings, clients, topic administration and delivery."""
