"""Trains and exports Ultralytics models for check_yolo_exports.py, and compares our answers with Ultralytics' own."""
