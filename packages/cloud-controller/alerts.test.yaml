# For `promtool test rules`: each alert fires when it should, and a sound cluster raises none.
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - { series: 'leader_election_master_status{name="cloud-controller-manager"}', values: 1x90 }
      - { series: 'netloom_service_unready_seconds{state="pending"}', values: 0+60x5 stale }
      - { series: netloom_nodes_uninitialized, values: 3x5 0x85 }
      - { series: netloom_nodes_unrouted, values: 3x2 0x88 }
      - { series: netloom_cloud_repairs_total, values: 0x40 40x50 }
      - { series: netloom_cloud_orphans, values: 0x90 }
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[90m])
        eval_time: 90m
        exp_samples: []
  - name: no election, or a Lease of another name
    interval: 1m
    input_series:
      - { series: 'netloom_nodes_uninitialized{instance="a"}', values: 0x10 stale }
      - { series: 'netloom_nodes_uninitialized{instance="b"}', values: _x10 0x20 }
      - { series: 'leader_election_master_status{instance="b",name="mine"}', values: _x10 1x20 }
    promql_expr_test:
      - expr: count_over_time(ALERTS[30m])
        eval_time: 30m
        exp_samples: []
  - interval: 1m
    input_series:
      - { series: 'leader_election_master_status{name="cloud-controller-manager"}', values: 0x90 }
      - { series: 'netloom_service_unready_seconds{state="pending"}', values: 0+60x90 }
      - { series: 'netloom_service_unready_seconds{state="failing"}', values: 0+60x90 }
      - { series: netloom_nodes_uninitialized, values: 1x90 }
      - { series: netloom_nodes_unrouted, values: 1x90 }
      - { series: netloom_cloud_repairs_total, values: 0+1x90 }
      - { series: netloom_cloud_orphans, values: 2x90 }
    promql_expr_test:
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 90m
        exp_samples: [{ labels: '{}', value: 7 }]
