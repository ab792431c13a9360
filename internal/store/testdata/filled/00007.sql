INSERT INTO people (issuer, subject, identity)
VALUES ('https://id.example.com', '42', '{"kind":"person","id":"42","name":"dev","groups":["platform"],"issuer":"https://id.example.com"}');
