# Fetch a vendor's zip files, load each once, set a bad one aside and go on, and mail a summary.
# To try it, zip each file in samples/ into a folder of an SFTP server's, and name the servers with -p or --env.
weir: 1
name: vendor_drop
parameters:
  vendor: {type: string, required: true} # such as sftp://files.example.com/outgoing
  vendor_user: {type: string, required: true}
  private_key: {type: path, required: true}
  known_hosts: {type: path, required: true}
  mail_server: {type: string, required: true} # such as smtp://mail.example.com:587
  mail_tls: {type: string, default: required}
  mail_to: {type: string, default: data-team@example.com}
variables: {fetched: {type: rows}, loaded: 0, quarantined: 0}
connections:
  warehouse: {type: sqlite, path: warehouse.db}
tasks:
  - name: create_table
    type: execute_sql
    connection: warehouse
    sql: create table if not exists orders (id integer, item text, price numeric(10,2))
  - name: fetch
    type: transfer
    operation: get
    url: &url ${{ vendor }}
    user: &user ${{ vendor_user }}
    private_key: &key ${{ private_key }}
    known_hosts: &hosts ${{ known_hosts }}
    pattern: "*.zip"
    local: arriving
    if_exists: overwrite
    into: fetched
  # A file of the same name may still be waiting in the inbox, and the vendor no longer has that one.
  - {name: keep, type: file_system, operation: move, source: arriving/*.zip, destination: inbox/, if_exists: rename,
     if_missing: skip, delay_validation: true}
  - name: each_fetched
    type: foreach
    rows: fetched
    as: name
    delay_validation: true
    tasks:
      - {name: delete, type: transfer, operation: delete, url: *url, user: *user, private_key: *key, known_hosts: *hosts,
         file: "${{ name }}"}
  - name: each_file
    type: foreach
    files: {folder: inbox, pattern: "*.zip"}
    as: file
    delay_validation: true
    tasks:
      - name: one_file
        type: sequence
        transaction: required
        continue_on_error: true
        tasks:
          # A run that died before it deleted the vendor's copy fetches that again.
          - name: if_new
            type: once_per_file
            file: ${{ file }}
            connection: warehouse
            variables: {has_csv: false}
            tasks:
              - {name: unzip, type: archive, operation: unpack, source: "${{ file }}", destination: unpacked}
              - name: each_csv
                type: foreach
                files: {folder: unpacked, pattern: "*.csv", recurse: true}
                as: csv
                delay_validation: true
                tasks:
                  - name: load
                    type: data_flow
                    delay_validation: true
                    components:
                      - {name: read, type: flat_file_source, path: "${{ csv }}", columns: {id: int64, item: string, price: "decimal(10,2)"}}
                      - {name: write, type: db_destination, connection: warehouse, table: orders}
                  - {name: note, type: expression, set: {has_csv: "true"}}
              - {name: any_csv, type: assert, that: has_csv, message: the zip file has no CSV file in it}
              - {name: tidy, type: file_system, operation: delete, source: unpacked, delay_validation: true}
              - {name: count, type: expression, set: {loaded: loaded + 1}}
          - {name: archive, type: file_system, operation: move, source: "${{ file }}", destination: archive/, if_exists: rename}
      - name: quarantine
        type: file_system
        after: {task: one_file, result: failure, if: '@[System::ErrorKind] == "data"'}
        operation: move
        source: ${{ file }}
        destination: quarantine/
        if_exists: rename
      - {name: count, type: expression, set: {quarantined: quarantined + 1}}
      - {name: outage, type: assert, after: {task: one_file, result: failure}, that: '@[System::ErrorKind] == "data"'}
  - name: report
    type: send_mail
    url: ${{ mail_server }}
    tls: ${{ mail_tls }}
    from: weir@example.com
    to: ${{ mail_to }}
    subject: "Vendor drop: ${{ loaded }} loaded, ${{ quarantined }} quarantined"
    body: Any files that could not be loaded are in the folder quarantine.
