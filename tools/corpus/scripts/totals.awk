BEGIN { FS = "," }
{ total[$2] += $4; count[$2]++; if ($3 ~ /^[a-m]/) initials[toupper(substr($3, 1, 2))]++ }
END { for (city in total) printf "%s %.2f\n", city, total[city] / count[city] }
