"""The benchmark of object storage: the gateway beside MinIO, and Cenote's requests beside PyPaimon's."""
