"""The Spark engine. Executors run the same reading, annotating and tallying code as threads do."""
