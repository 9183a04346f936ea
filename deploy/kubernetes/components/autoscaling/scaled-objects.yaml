# One copy for each `lagThreshold` waiting events. Never none: the services report the lag that the
# alerts watch, and the classifier also answers gRPC.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: segmenter
spec:
  scaleTargetRef: {kind: Deployment, name: segmenter}
  minReplicaCount: 1
  maxReplicaCount: 12
  triggers:
    - type: kafka
      authenticationRef: {name: kafka}
      metadata:
        bootstrapServersFromEnv: VLOGMINE_KAFKA__SERVERS
        topic: videos.fetched
        consumerGroup: vlogmine.videos.fetched
        lagThreshold: "2"
        offsetResetPolicy: earliest
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: classifier
spec:
  scaleTargetRef: {kind: StatefulSet, name: classifier}
  minReplicaCount: 1
  maxReplicaCount: 4
  triggers:
    - type: kafka
      authenticationRef: {name: kafka}
      metadata:
        bootstrapServersFromEnv: VLOGMINE_KAFKA__SERVERS
        topic: clips.segmented
        consumerGroup: vlogmine.clips.segmented
        lagThreshold: "4"
        offsetResetPolicy: earliest
    - type: kafka
      authenticationRef: {name: kafka}
      metadata:
        bootstrapServersFromEnv: VLOGMINE_KAFKA__SERVERS
        topic: clips.filtered
        consumerGroup: vlogmine.clips.filtered
        lagThreshold: "4"
        offsetResetPolicy: earliest
    - type: kafka
      authenticationRef: {name: kafka}
      metadata:
        bootstrapServersFromEnv: VLOGMINE_KAFKA__SERVERS
        topic: videos.candidates
        consumerGroup: vlogmine.videos.candidates
        lagThreshold: "500"
        offsetResetPolicy: earliest
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: catalog
spec:
  scaleTargetRef: {kind: Deployment, name: catalog}
  minReplicaCount: 1
  maxReplicaCount: 4
  triggers:
    - type: kafka
      authenticationRef: {name: kafka}
      metadata:
        bootstrapServersFromEnv: VLOGMINE_KAFKA__SERVERS
        topic: clips.labelled
        consumerGroup: vlogmine.clips.labelled
        lagThreshold: "4"
        offsetResetPolicy: earliest
