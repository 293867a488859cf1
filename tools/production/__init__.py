"""The trials that trials.py runs, and the cluster, topics and workloads that they share."""
