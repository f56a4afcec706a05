# Prometheus rules for `netloom cloud-controller`. A replica that does not lead reports zeros.
groups:
  - name: netloom
    rules:
      - alert: NetloomServiceFailing
        expr: netloom_service_unready_seconds{state="failing"} > 600
        labels: { severity: critical }
        annotations:
          summary: The load balancer of {{ $labels.object }} has been failing for {{ $value | humanizeDuration }}.
          description: Run `netloom cloud describe service {{ $labels.object }}`.
      - alert: NetloomServicePending
        expr: netloom_service_unready_seconds{state="pending"} > 900
        labels: { severity: warning }
        annotations:
          summary: Service {{ $labels.object }} has had no address for {{ $value | humanizeDuration }}.
          description: Run `netloom cloud describe service {{ $labels.object }}`.
      - alert: NetloomNodesNotInitialized
        expr: netloom_nodes_uninitialized > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $value }} Nodes are not initialised, and take no pods.'
          description: Their events say why. Run `kubectl describe node`.
      - alert: NetloomNodesNotRouted
        expr: netloom_nodes_unrouted > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The cloud has no route to the pods of {{ $value }} Nodes.
          description: Their event FailedToCreateRoute says why.
      - alert: NetloomRepeatedRepairs
        # In how many five-minute spans of the hour. One repair, or one upgrade, can take many writes.
        expr: count_over_time((increase(netloom_cloud_repairs_total[5m]) > 0)[1h:5m]) >= 4
        labels: { severity: warning }
        annotations:
          summary: Something keeps changing what the {{ $labels.loop }} loop manages.
          description: Look for "repair=true" in the controller's log, and for another controller in the project.
      - alert: NetloomOrphans
        expr: netloom_cloud_orphans > 0
        for: 1h
        labels: { severity: info }
        annotations:
          summary: '{{ $value }} cloud resources have outlived their Services.'
          description: Run `netloom cloud cleanup --orphans`.
      - alert: NetloomNoLeader
        # Whatever the Lease is called. Without an election there is no status, and the controller is at work.
        expr: absent(netloom_nodes_uninitialized unless ignoring (name) leader_election_master_status == 0)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No cloud controller is at work, or none is scraped.
          description: Read the log of its pods in kube-system.
