# Flink's official image with the job jar. From the project's root, after `mvn package -DskipTests`:
#   docker build -f docker/Dockerfile -t millrace .
ARG FLINK=2.2.1-java17
FROM flink:${FLINK}

# With ONNX Runtime in lib/, it is loaded once, however many jobs are submitted.
COPY jobs/target/flink-lib/ /opt/flink/lib/
COPY jobs/target/millrace-jobs-slim.jar /opt/flink/usrlib/
COPY config/*.yaml /opt/millrace/config/

# A new volume that is mounted here takes over this owner. The base image ends as a user who may not make the folder.
USER root
RUN install -d -o flink -g flink /var/lib/flink

# The image's own user, flink; by number, so that Kubernetes can see that it is not root.
USER 9999:9999
