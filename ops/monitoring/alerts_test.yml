# Cases for `promtool test rules`. Each lists every alert that fires, and has a healthy neighbour
# that must stay quiet.
rule_files: [alerts.yml]

tests:
  - name: a server stops answering; another job's target is not ours
    interval: 1m
    input_series:
      - {series: 'up{job="k", instance="a"}', values: 1x5 0x1500}
      - {series: 'ktabled_build_info{job="k", instance="a"}', values: 1x5 stale}
      - {series: 'up{job="other", instance="a"}', values: 0x35}
    promql_expr_test:
      - expr: &firing count by (alertname, instance, table, stream) (ALERTS{alertstate="firing"})
        eval_time: 7m
      - {expr: *firing, eval_time: 30m, exp_samples: &down [{value: 1, labels: '{alertname="KtabledDown", instance="a"}'}]}
      - {expr: *firing, eval_time: 25h, exp_samples: *down}

  - name: a table stays unready; another only restarts
    interval: 1m
    input_series:
      - {series: 'ktabled_table_state{table="bad", state="ready"}', values: 1x2 0x20}
      - {series: 'ktabled_table_state{table="good", state="ready"}', values: 1x2 0x2 1x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 6m}
      - {expr: *firing, eval_time: 10m, exp_samples: [{value: 1, labels: '{alertname="KtabledTableNotReady", table="bad"}'}]}

  - name: a nightly load is missed; another is an hour late
    interval: 1m
    input_series:
      - {series: 'ktabled_table_newest_row_age_seconds{table="bad"}', values: 86400+60x180}
      - {series: 'ktabled_table_newest_row_age_seconds{table="good"}', values: 86400+60x60 0+60x120}
    promql_expr_test:
      - {expr: *firing, eval_time: 100m}
      - {expr: *firing, eval_time: 140m, exp_samples: [{value: 1, labels: '{alertname="KtabledLoadMissing", table="bad"}'}]}

  - name: rows fall by half; another table is rebuilt and loses a tenth
    interval: 1m
    input_series:
      - {series: 'ktabled_table_rows{table="bad"}', values: 1000x9 500x20}
      - {series: 'ktabled_table_state{table="bad", state="ready"}', values: 1x30}
      - {series: 'ktabled_table_rows{table="good"}', values: 1000x9 0x3 900x16}
      - {series: 'ktabled_table_state{table="good", state="ready"}', values: 1x9 0x3 1x16}
    promql_expr_test:
      - {expr: *firing, eval_time: 9m}
      - {expr: *firing, eval_time: 13m, exp_samples: [{value: 1, labels: '{alertname="KtabledRowsFell", table="bad"}'}]}
      - {expr: *firing, eval_time: 25m, exp_samples: [{value: 1, labels: '{alertname="KtabledRowsFell", table="bad"}'}]}

  - name: bad rows stay; another table's are mended
    interval: 1m
    input_series:
      - {series: 'ktabled_table_bad_rows{table="bad"}', values: 3x30}
      - {series: 'ktabled_table_bad_rows{table="good"}', values: 3x5 0x25}
    promql_expr_test:
      - {expr: *firing, eval_time: 10m}
      - {expr: *firing, eval_time: 20m, exp_samples: [{value: 1, labels: '{alertname="KtabledBadRows", table="bad"}'}]}

  - name: a stream fails; another is paused
    interval: 1m
    input_series:
      - {series: 'ktabled_stream_state{stream="bad", state="failed"}', values: 0x2 1x10}
      - {series: 'ktabled_stream_state{stream="good", state="paused"}', values: 1x12}
    promql_expr_test:
      - {expr: *firing, eval_time: 2m}
      - {expr: *firing, eval_time: 5m, exp_samples: [{value: 1, labels: '{alertname="KtabledStreamFailed", stream="bad"}'}]}

  - name: a stream goes on waiting; another waits out a load
    interval: 1m
    input_series:
      - {series: 'ktabled_stream_state{stream="bad", state="waiting"}', values: 1x20}
      - {series: 'ktabled_stream_state{stream="good", state="waiting"}', values: 1x5 0x15}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m}
      - {expr: *firing, eval_time: 12m, exp_samples: [{value: 1, labels: '{alertname="KtabledStreamWaiting", stream="bad"}'}]}

  - name: the same lag is an hour for one stream and a second for another
    interval: 1m
    input_series:
      - {series: 'ktabled_stream_lag{stream="bad"}', values: 60000x30}
      - {series: 'ktabled_stream_in_total{stream="bad"}', values: 0+1000x30}
      - {series: 'ktabled_stream_lag{stream="good"}', values: 60000x30}
      - {series: 'ktabled_stream_in_total{stream="good"}', values: 0+3600000x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m}
      - {expr: *firing, eval_time: 20m, exp_samples: [{value: 1, labels: '{alertname="KtabledStreamLagging", stream="bad"}'}]}

  - name: dead letters come and end; another stream's are old, and it restarts
    interval: 1m
    input_series:
      - {series: 'ktabled_stream_dead_lettered_total{stream="bad"}', values: 0x5 1+1x4 5x30}
      - {series: 'ktabled_stream_dead_lettered_total{stream="good"}', values: 9x6 0x34}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m}
      - {expr: *firing, eval_time: 9m, exp_samples: [{value: 1, labels: '{alertname="KtabledDeadLetters", stream="bad"}'}]}
      - {expr: *firing, eval_time: 30m}

  - name: drops stop under traffic; other streams go idle, or drop rarely
    interval: 1m
    input_series:
      - {series: 'ktabled_stream_in_total{stream="bad"}', values: 0+1000x240}
      - {series: 'ktabled_stream_dropped_total{stream="bad"}', values: 0+100x120 12000x120}
      - {series: 'ktabled_stream_in_total{stream="idle"}', values: 0+1000x120 120000x120}
      - {series: 'ktabled_stream_dropped_total{stream="idle"}', values: 0+100x120 12000x120}
      - {series: 'ktabled_stream_in_total{stream="rare"}', values: 0+1000x240}
      - {series: 'ktabled_stream_dropped_total{stream="rare"}', values: 0x10 2x230}
    promql_expr_test:
      - {expr: *firing, eval_time: 150m}
      - {expr: *firing, eval_time: 200m, exp_samples: [{value: 1, labels: '{alertname="KtabledDropsStopped", stream="bad"}'}]}
