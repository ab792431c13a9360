UPDATE changes SET as_code = true WHERE status = 'applied';
UPDATE grants SET witnessed = true;
