package io.millrace.jobs.internal.broker;

import java.net.URLClassLoader;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.clients.NetworkClient;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.internals.AbstractCoordinator;
import org.apache.kafka.clients.consumer.internals.ConsumerCoordinator;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupResponseData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.network.KafkaChannel;
import org.apache.kafka.common.network.Selector;
import org.apache.kafka.common.network.SslTransportLayer;
import org.apache.kafka.common.requests.LeaveGroupRequest;
import org.apache.kafka.common.requests.LeaveGroupResponse;
import org.apache.kafka.common.requests.OffsetCommitRequest;
import org.apache.kafka.common.requests.OffsetCommitResponse;

/**
 * Loads early the classes that Kafka's clients need only to close. A JobManager closes a job's class loader without
 * waiting for the source's enumerator. A client that could not close would keep its sockets, its thread with all the
 * job's classes, and the job's lease, so that the job could not be started again.
 */
final class LateClosing {
    private LateClosing() {}

    static void prepare(Properties consumer) {
        if (!(LateClosing.class.getClassLoader() instanceof URLClassLoader)) {
            return;
        }
        new KafkaConsumer<>(consumer).close(CloseOptions.timeout(Duration.ZERO));
        // What only a client with connections and a group needs. Asking for a class's nest loads its inner classes.
        List<Class<?>> hosts = List.of(
                GroupLease.class,
                Selector.class,
                KafkaChannel.class,
                SslTransportLayer.class,
                NetworkClient.class,
                AbstractCoordinator.class,
                ConsumerCoordinator.class,
                LeaveGroupRequest.class,
                LeaveGroupRequestData.class,
                LeaveGroupResponse.class,
                LeaveGroupResponseData.class,
                OffsetCommitRequest.class,
                OffsetCommitRequestData.class,
                OffsetCommitResponse.class,
                OffsetCommitResponseData.class);
        for (Class<?> host : hosts) {
            Class<?>[] unused = host.getNestMembers();
        }
    }
}
